// Parses the text of an expression into a syntax tree.
#pragma once

#include "expr/tree.h"

namespace libpar::expr {

// Throws PAR_ERROR_EXPRESSION with the column.
Expression parse(std::string_view text);

}  // namespace libpar::expr
