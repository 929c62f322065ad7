#pragma once

#include "expr/tokens.h"

namespace libpar::expr {

// The value and type that C gives the literal where long has 64 bits. `text` is the whole expression.
Node parse_literal(std::string_view text, const Token& token);

Node f32_literal(float value);

}  // namespace libpar::expr
