// Fuses a chain of element-wise operations, by interpreting it over a strip of elements that stays in vector
// registers. A separate loop for each operation would spend most of its time on loads and stores.
#pragma once

#include <span>

#include "host/simd/elementwise.h"

namespace libpar::host {

// One instruction of a chain. It combines the strip, as accumulator, with one of the program's values.
struct Link {
    // clang-format off
    enum class Action : uint8_t {
        // The value is an array.
        kStore, kPrefetch, kPrefetchAhead,
        // Each is followed by its form for a uniform value, which is the same for all elements.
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
        // A shift count is always uniform.
        kShiftLeftUniform, kShiftRightUniform, kShiftRightSignedUniform,
    };
    // clang-format on

    Action action;
    expr::NodeId value;
};

// Runs the chain over `groups` times kGroupElements elements.
using ChainKernel = void (*)(std::span<const Link> links, const Operand* values, size_t groups);

// The type is a float, or an integer of 32 or 64 bits. The kernel is null for a set without vectors.
PerInstructionSet<ChainKernel> chain_kernel(par_type type);

}  // namespace libpar::host
