// Works out an expression's integer constants, to refuse those that cannot be what the writer meant.
#pragma once

#include "expr/tree.h"

namespace libpar::expr {

// `types` has the type of each node of the syntax tree, and `results` those that its results are converted
// to.
void refuse_faulty_constants(const Expression& expression, std::span<const par_type> types,
                             std::span<const par_type> results);

}  // namespace libpar::expr
