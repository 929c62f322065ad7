#pragma once

#include "call.h"

namespace libpar::mpi {

// Gives how many of this rank's sorted, stored keys go to each rank, so that the whole is sorted stably and
// each rank keeps its number of elements. It takes several steps.
std::vector<uint64_t> split_exactly(const Call& call, const Table& keys, par_order order);

}  // namespace libpar::mpi
