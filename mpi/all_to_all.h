#pragma once

#include "call.h"

namespace libpar::mpi {

// Stored columns whose elements are in the order of the ranks that they go to, or come from.
struct Shares {
    std::vector<par_array> columns;
    std::vector<uint64_t> counts;  // There is one for each rank.
};

// This step sends each element once. What MPI cannot reach, since it has a stride or is on a device, is
// staged.
void all_to_all(const Call& call, const Shares& sent, const Shares& received);

}  // namespace libpar::mpi
