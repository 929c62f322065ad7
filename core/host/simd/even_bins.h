// Counts numbers into bins of equal width without a search: arithmetic finds the nearest edge, and one
// comparison with that edge finds the bin.
#pragma once

#include <cstddef>
#include <cstdint>

#include "host/runtime/instruction_set.h"
#include "par/array.h"

namespace libpar::host {

struct EvenBins {
    const std::byte* edges;  // They have the numbers' type, and one element of any value follows the last.
    size_t count;            // It is below 2^31 - 1.
    double low;
    double width;
};

// Adds at most kBatchElements packed numbers to `table`, whose two entries after the bins get those in none.
using BinKernel = void (*)(const std::byte* in, size_t count, const EvenBins& bins, uint64_t* table);

BinKernel even_bin_kernel(InstructionSet instruction_set, par_type type);

}  // namespace libpar::host
