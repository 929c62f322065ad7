// Each operation on one element, as a function. Machine code calls it for what has no instruction, and vector
// code gets its uniform values from it.
#pragma once

#include "expr/tree.h"

namespace libpar::host::jit {

// Each operand is in the low bits of a word. An integer result is extended, as its type's sign says.
using ScalarCall = uint64_t (*)(const uint64_t* operands) noexcept;

// `operand` is the type of the node's last operand.
ScalarCall scalar_call(const expr::Node& node, par_type operand);

}  // namespace libpar::host::jit
