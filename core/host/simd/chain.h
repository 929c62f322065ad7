// Runs several operations on a strip of elements that stays in vector registers. A loop for each operation
// would spend most of its time storing and loading.
#pragma once

#include <span>

#include "host/simd/elementwise.h"

namespace libpar::host {

// What to do with the strip and one of the program's values.
struct Link {
    // clang-format off
    enum class Action : uint8_t {
        // The value is an array.
        kStore, kPrefetch, kPrefetchAhead,
        // Each is followed by its form for a uniform value.
        kLoad, kLoadUniform,
        kAdd, kAddUniform,
        kSubtract, kSubtractUniform,
        kSubtractFrom, kSubtractFromUniform,
        kMultiply, kMultiplyUniform,
        kDivide, kDivideUniform,
        kDivideInto, kDivideIntoUniform,
        kAnd, kAndUniform,
        kOr, kOrUniform,
        kXor, kXorUniform,
        // These have only that form.
        kShiftLeftUniform, kShiftRightUniform, kShiftRightSignedUniform,
    };
    // clang-format on

    Action action;
    expr::NodeId value;
};

// Follows the links for `groups` times kGroupElements elements.
using ChainKernel = void (*)(std::span<const Link> links, const Operand* values, size_t groups);

// For floats, and integers of 32 or 64 bits. Null for an instruction set without vectors.
PerInstructionSet<ChainKernel> chain_kernel(par_type type);

}  // namespace libpar::host
