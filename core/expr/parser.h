// Parses the text of an expression into a syntax tree.
#pragma once

#include "expr/tree.h"

namespace libpar::expr {

// Whether the result may be a tuple, as in (x) => (x, x * x).
enum class Tuples : uint8_t { kRefused, kAccepted };

// Throws PAR_ERROR_EXPRESSION with the column.
Expression parse(std::string_view text, Tuples tuples);

}  // namespace libpar::expr
