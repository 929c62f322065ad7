// The mathematical functions, written once in primitives that round correctly. So every engine and every
// device gives the same bits. docs/operators.md has their error bounds.
#pragma once

#include "expr/math_floats.h"

namespace libpar::expr {

// Replaces each function with its primitives. It throws PAR_ERROR_EXPRESSION if there are too many.
TypedTree expand_math(const TypedTree& tree);

Term exponential(Term x);
Term exponential2(Term x);
Term exponential_minus_one(Term x);
// The argument's extra bits make every result exact that the format can hold.
Term exponential(DoubleWord x);
Term hyperbolic_tangent(Term x);
Term error_function(Term x);

Term logarithm(Term x);
Term logarithm2(Term x);
Term logarithm10(Term x);
Term logarithm_of_one_plus(Term x);
Term power(Term x, Term y);

Term sine(Term x);
Term cosine(Term x);
Term tangent(Term x);

Term arc_sine(Term x);
Term arc_cosine(Term x);
Term arc_tangent(Term x);
Term arc_tangent2(Term y, Term x);

}  // namespace libpar::expr
