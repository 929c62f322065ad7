// Machine code calls these for the operations that are rare, or long, and for the rare cases of others.
#pragma once

#include "expr/tree.h"

namespace libpar::host::jit {

// Each number is in the low bits of a word, and an integer that is returned is extended.
using ScalarCall = uint64_t (*)(const uint64_t* operands) noexcept;

// `operand` is the type of the node's first operand.
ScalarCall scalar_call(const expr::Node& node, par_type operand);

}  // namespace libpar::host::jit
