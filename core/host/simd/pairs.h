#pragma once

#include <cstddef>

#include "host/runtime/instruction_set.h"
#include "par/array.h"

namespace libpar::host {

// Between `count` packed numbers and those at their even and odd positions.
struct PairKernels {
    void (*split)(const std::byte* in, size_t count, std::byte* evens, std::byte* odds);
    void (*join)(const std::byte* evens, const std::byte* odds, size_t count, std::byte* out);
};

const PairKernels& pair_kernels(InstructionSet instruction_set, par_type type);

}  // namespace libpar::host
