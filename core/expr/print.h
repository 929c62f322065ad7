// Prints a typed tree as C, which plugins compile for their devices.
#pragma once

#include "expr/tree.h"

namespace libpar::expr {

// The function computes what expr/semantics.h defines, has no undefined behaviour, and contains none of the
// expression's text. docs/plugins.md describes its parameters and macros. It returns a single result, and
// stores several through the further pointer parameters r0, r1 and so on. A kernel stores all its
// results, and returns 0 or the code of its Fault.
std::string print_as_c(const TypedTree& tree, std::string_view name);

}  // namespace libpar::expr
