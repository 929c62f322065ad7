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

// Each packed number's bin, before it is rounded down; the count of bins for one that is in none.
using BinKernel = void (*)(const std::byte* in, size_t count, EvenBins bins, double* out);

BinKernel even_bin_kernel(InstructionSet instruction_set, par_type type);

}  // namespace libpar::host
