// The one cache of parsed expressions, keyed on their text.
#pragma once

#include <memory>

#include "expr/formula.h"

namespace libpar {

// For a user's text. Recently used formulas are kept with their specializations,
// so a traced lambda, whose text arrives again with every call, costs only a look-up.
std::shared_ptr<const Formula> formula_for(std::string_view text);

// For the core's own texts. These are never evicted, since devices cache kernels by Specialization::id.
const Formula& pinned_formula(std::string_view text);

// For a tree that the core has put together. Equal trees share their code, for as long as a user's text
// would.
std::shared_ptr<const Specialization> code_for(expr::TypedTree tree);

}  // namespace libpar
