// Compiles a typed tree to a function that runs it for one element after another.
#pragma once

#include "expr/tree.h"

namespace libpar::host::jit {

// The function takes a Frame. It is position-independent, and starts at the first byte.
std::vector<uint8_t> compile_elements(const expr::TypedTree& tree, bool are_arrays_packed);

}  // namespace libpar::host::jit
