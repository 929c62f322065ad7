#include "expr/tokens.h"

#include <algorithm>

#include "expr/errors.h"

namespace libpar::expr {
namespace {

// "++" and "--" are tokens so that they are errors, not two signs.
constexpr auto kPairs =
    std::to_array<std::string_view>({"=>", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "++", "--"});
constexpr std::string_view kSingles = "()[],;=?:+-*/%&|^~!<>";
constexpr std::string_view kSpace = " \t\r\n\f\v";

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_name_part(char c) {
    return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

size_t name_length(std::string_view rest) {
    return std::ranges::find_if_not(rest, is_name_part) - rest.begin();
}

// Takes whatever C takes for one number, valid or not.
size_t number_length(std::string_view rest) {
    size_t length = 1;
    for (; length < rest.size(); ++length) {
        const char c = rest[length];
        const bool signs_exponent = (c == '+' || c == '-') &&
                                    std::string_view("eEpP").find(rest[length - 1]) != std::string_view::npos;
        if (!is_name_part(c) && c != '.' && !signs_exponent) break;
    }
    return length;
}

Token token_at(std::string_view text, size_t offset) {
    const std::string_view rest = text.substr(offset);
    const auto token = [&](Token::Kind kind, size_t length) {
        return Token{kind, rest.substr(0, length), static_cast<uint32_t>(offset)};
    };
    const char first = rest[0];
    const char second = rest.size() > 1 ? rest[1] : '\0';
    if (is_digit(first) || (first == '.' && is_digit(second)))
        return token(Token::Kind::kLiteral, number_length(rest));
    if (is_name_part(first)) return token(Token::Kind::kName, name_length(rest));
    if (first == '\'') {
        const size_t close = rest.find('\'', second == '\\' ? 3 : 1);
        if (close == std::string_view::npos) fail_at(text, offset, "this quote is never closed");
        return token(Token::Kind::kLiteral, close + 1);
    }
    if (std::ranges::find(kPairs, rest.substr(0, 2)) != kPairs.end()) return token(Token::Kind::kSymbol, 2);
    if (kSingles.find(first) != std::string_view::npos) return token(Token::Kind::kSymbol, 1);
    if (static_cast<unsigned char>(first) >= 0x80)
        fail_at(text, offset, "unexpected character that is not ASCII");
    fail_at(text, offset, "unexpected character ", in_quotes(rest.substr(0, 1)));
}

}  // namespace

std::vector<Token> tokenize(std::string_view text) {
    std::vector<Token> tokens;
    size_t offset = text.find_first_not_of(kSpace);
    while (offset != std::string_view::npos) {
        tokens.push_back(token_at(text, offset));
        offset = text.find_first_not_of(kSpace, offset + tokens.back().text.size());
    }
    tokens.push_back({Token::Kind::kEnd, {}, static_cast<uint32_t>(text.size())});
    return tokens;
}

}  // namespace libpar::expr
