// De-interleaves `count` packed numbers into those at even and at odd positions, and interleaves them again.
#pragma once

#include <cstddef>

#include "host/runtime/instruction_set.h"
#include "par/array.h"

namespace libpar::host {

struct PairKernels {
    void (*split)(const std::byte* in, size_t count, std::byte* evens, std::byte* odds);
    void (*join)(const std::byte* evens, const std::byte* odds, size_t count, std::byte* out);
};

const PairKernels& pair_kernels(InstructionSet instruction_set, par_type type);

}  // namespace libpar::host
