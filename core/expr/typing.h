#pragma once

#include <span>

#include "expr/tree.h"

namespace libpar::expr {

struct Signature {
    std::span<const par_type> parameters;  // number types: the inputs', then the bound values'
    size_t input_count;
    par_type result;
    bool inputs_become_result_type;  // as a built-in's operands do
};

// Applies C's conversions. Throws PAR_ERROR_EXPRESSION with the column.
TypedTree assign_types(const Expression& expression, const Signature& signature);

}  // namespace libpar::expr
