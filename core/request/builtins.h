#pragma once

#include "request/op.h"

namespace libpar {

// This is null if `which` is not a PAR_OP_* code.
const par_op* builtin_op(int32_t which);

std::string_view builtin_name(int32_t which);
expr::Op builtin_operation(int32_t which);
bool builtin_needs_integers(int32_t which);

// Whether the grouping of its operands shows in its results.
constexpr bool builtin_rounds(int32_t which, par_type type) {
    return (which == PAR_OP_SUM || which == PAR_OP_PRODUCT) && (type == PAR_F32 || type == PAR_F64);
}

// Gives the built-in as an expression of two parameters.
const Formula& builtin_formula(int32_t which);

// Gives the built-in that a combine merely spells for one column, such as (a, b) => b + a, or else 0.
int32_t builtin_spelt_by(const expr::TypedTree& combine, size_t column);

// Gives (x) => x, which typing turns into a conversion.
const Formula& identity_formula();

// Gives the operator's identity in a number type. It lasts as long as the process.
const void* builtin_identity(int32_t which, par_type type);

// A reduce of no elements gives `init`, or else the built-in's identity. With neither, this is null.
inline const void* empty_total(const void* init, int32_t which, par_type type) {
    return init != nullptr || which == 0 ? init : builtin_identity(which, type);
}

}  // namespace libpar
