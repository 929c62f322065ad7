// Finds the bin of each element for a histogram with equal-width bins.
#pragma once

#include <cstddef>

#include "host/runtime/instruction_set.h"
#include "par/array.h"

namespace libpar::host {

struct EvenBins {
    double low;
    double high;
    double count;
};

// Writes each packed number's bin, not yet rounded down. A number outside the range gets `bins.count`.
using BinKernel = void (*)(const std::byte* in, size_t count, EvenBins bins, double* out);

BinKernel even_bin_kernel(InstructionSet instruction_set, par_type type);

}  // namespace libpar::host
