#pragma once

#include "request/op.h"

namespace libpar {

// Null if `which` is not a PAR_OP_* code.
const par_op* builtin_op(int32_t which);

std::string_view builtin_name(int32_t which);
bool builtin_needs_integers(int32_t which);

// The built-in as an expression of two parameters.
const Formula& builtin_formula(int32_t which);

// (x) => x, which converts.
const Formula& identity_formula();

// One value of the number type, which lasts as long as the process.
const void* builtin_identity(int32_t which, par_type type);

// What a reduce of no elements gives: `init`, or else the built-in's identity. Null with neither.
inline const void* empty_total(const void* init, int32_t which, par_type type) {
    return init != nullptr || which == 0 ? init : builtin_identity(which, type);
}

}  // namespace libpar
