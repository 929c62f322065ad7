#pragma once

#include "expr/tree.h"

namespace libpar::expr {

// The tree as a C function with the results of expr/semantics.h and no undefined behaviour. Nothing of
// the expression's text is in it. docs/plugins.md describes its parameters and the macros that it uses.
std::string print_as_c(const TypedTree& tree, std::string_view name);

}  // namespace libpar::expr
