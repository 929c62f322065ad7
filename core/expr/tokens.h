#pragma once

#include "expr/tree.h"

namespace libpar::expr {

struct Token {
    enum class Kind : uint8_t { kName, kLiteral, kSymbol, kEnd };

    Kind kind;
    std::string_view text;
    uint32_t offset;
};

// The last token is kEnd.
std::vector<Token> tokenize(std::string_view text);

}  // namespace libpar::expr
