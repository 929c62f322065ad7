// Splits an expression's text into tokens, and reads the values of literals.
#pragma once

#include "expr/tree.h"

namespace libpar::expr {

struct Token {
    enum class Kind : uint8_t { kName, kLiteral, kSymbol, kEnd } kind;
    std::string_view text;
    uint32_t offset;
};

// The last token is kEnd.
std::vector<Token> tokenize(std::string_view text);

// Gives the value and type that C gives the literal where long has 64 bits. `text` is the whole expression.
Node parse_literal(std::string_view text, const Token& token);

}  // namespace libpar::expr
