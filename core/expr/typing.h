// Turns a syntax tree into a typed tree, for the types of one call.
#pragma once

#include "expr/tree.h"
#include "par/transform.h"

namespace libpar::expr {

enum class Role : uint8_t {
    kPlain,
    kBuiltin,    // the inputs are first converted to the result's type
    kPredicate,  // the result is 1 where the expression is not 0, and else 0
    kKernel,     // the body of a forall, whose reads are checked
};

// The grid that a transform runs over. Its extents are i64 values, bound after all others.
struct Grid {
    size_t rank = 0;  // 0 if there is none
    par_layout layout = PAR_LAYOUT_RIGHT;

    friend bool operator==(const Grid&, const Grid&) = default;
};

struct Signature {
    std::span<const par_type> parameters;  // the inputs' types, then the bound values'
    size_t input_count;
    std::span<const par_type> results;  // a 0 leaves that result as the expression gives it
    Role role = Role::kPlain;
    Grid grid{};
    size_t output_count = 0;  // a kernel may store to this many of the last inputs
};

// Applies C's conversions. Throws PAR_ERROR_EXPRESSION with the column.
TypedTree assign_types(const Expression& expression, const Signature& signature);

}  // namespace libpar::expr
