#pragma once

#include <string>
#include <vector>

#include "conformance/patterns.h"

namespace tests {

// Text that means the same to libpar and, after kCPrelude, to a C compiler with -fwrapv.
struct RandomExpression {
    std::vector<par_type> types;  // of a, b and c
    std::string local;            // the value of t
    std::string result;
    par_type out_type;

    std::string text() const { return "(a, b, c) => t = " + local + "; " + result; }
};

RandomExpression make_random_expression(conformance::Random& random);

// Without the functions that round, such as exp, whose bits are not the C library's. The element's index
// chooses among that many expressions.
RandomExpression make_exact_expression(conformance::Random& random, size_t alternatives);

// A name, or any other text that binds as tightly.
struct Operand {
    std::string text;
    par_type type;
};

// Gives an expression of these and `i`, without those functions, as a cast to `type`.
std::string make_exact_value(conformance::Random& random, const std::vector<Operand>& operands,
                             par_type type);

// libpar's casts and functions, in C.
extern const char* const kCPrelude;

}  // namespace tests
