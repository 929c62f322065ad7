#include "expr/lexer.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

#include "expr/errors.h"
#include "process/float_mode.h"

namespace libpar::expr {
namespace {

// "++" and "--" are tokens so that they are errors, not two signs.
constexpr auto kTwoCharacterSymbols =
    std::to_array<std::string_view>({"=>", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "++", "--"});
constexpr std::string_view kOneCharacterSymbols = "()[]{},;=?:+-*/%&|^~!<>";
constexpr std::string_view kSpace = " \t\r\n\f\v";

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_name_part(char c) {
    return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

size_t name_length(std::string_view rest) {
    return std::ranges::find_if_not(rest, is_name_part) - rest.begin();
}

// Measures what C calls a preprocessing number, which need not be a valid literal.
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
    if (std::ranges::find(kTwoCharacterSymbols, rest.substr(0, 2)) != kTwoCharacterSymbols.end())
        return token(Token::Kind::kSymbol, 2);
    if (kOneCharacterSymbols.find(first) != std::string_view::npos) return token(Token::Kind::kSymbol, 1);
    if (static_cast<unsigned char>(first) >= 0x80)
        fail_at(text, offset, "unexpected character that is not ASCII");
    fail_at(text, offset, "unexpected character ", in_quotes(rest.substr(0, 1)));
}

[[noreturn]] void fail_literal(std::string_view text, const Token& token, std::string_view problem) {
    fail_at(text, token.offset, in_quotes(token.text), ' ', problem);
}

Node parse_character(std::string_view text, const Token& token) {
    constexpr std::string_view kEscapes = "0abfnrtv\\'\"";
    constexpr std::string_view kEscaped("\0\a\b\f\n\r\t\v\\'\"", kEscapes.size());
    const std::string_view inside = token.text.substr(1, token.text.size() - 2);
    if (inside.size() == 1 && inside[0] >= ' ' && inside[0] <= '~') return literal(PAR_I32, inside[0]);
    if (inside.size() == 2 && inside[0] == '\\' && kEscapes.find(inside[1]) != std::string_view::npos) {
        return literal(PAR_I32, kEscaped[kEscapes.find(inside[1])]);
    }
    if (inside.size() >= 2 && inside[0] == '\\') {
        const bool hexadecimal = inside[1] == 'x';
        uint8_t code = 0;
        const auto [end, error] =
            std::from_chars(inside.begin() + (hexadecimal ? 2 : 1), inside.end(), code, hexadecimal ? 16 : 8);
        // Above INT8_MAX, C's value depends on whether char is signed.
        if (error == std::errc() && end == inside.end() && code <= INT8_MAX) return literal(PAR_I32, code);
    }
    fail_literal(text, token, "is not one ASCII character");
}

template <class Float>
Node parse_float(std::string_view text, const Token& token, std::string_view digits,
                 std::chars_format format) {
    const StandardFloatMode mode;
    Float value = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, format);
    if (error == std::errc::invalid_argument || end != digits.end())
        fail_literal(text, token, "is not a number");
    if (error != std::errc() || !std::isfinite(value))
        fail_literal(text, token, "is out of its type's range");
    return literal(number_type(NumberKind::kFloat, sizeof(Float)), std::bit_cast<BitsOf<Float>>(value));
}

Node parse_integer(std::string_view text, const Token& token, std::string_view digits, int base) {
    constexpr auto kSuffixes =
        std::to_array<std::string_view>({"", "u", "l", "ul", "lu", "ll", "ull", "llu"});
    uint64_t value = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
    const std::string_view suffix(end, digits.end());
    if (error == std::errc::invalid_argument || std::ranges::find(kSuffixes, suffix) == kSuffixes.end()) {
        fail_literal(text, token,
                     base == 8 ? "is not a number (a leading 0 means octal)" : "is not a number");
    }
    if (error != std::errc()) fail_literal(text, token, "does not fit in 64 bits");

    const bool may_be_signed = suffix.find('u') == std::string_view::npos;
    const bool may_be_unsigned = !may_be_signed || base != 10;
    const bool may_be_narrow = suffix.find('l') == std::string_view::npos;
    if (may_be_narrow && may_be_signed && value <= INT32_MAX) return literal(PAR_I32, value);
    if (may_be_narrow && may_be_unsigned && value <= UINT32_MAX) return literal(PAR_U32, value);
    if (may_be_signed && value <= INT64_MAX) return literal(PAR_I64, value);
    if (!may_be_unsigned) fail_literal(text, token, "does not fit in an i64; add the suffix u");
    return literal(PAR_U64, value);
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

Node parse_literal(std::string_view text, const Token& token) {
    if (token.text[0] == '\'') return parse_character(text, token);
    const std::string lowered = lower_case(token.text);
    std::string_view digits = lowered;
    if (digits.starts_with("0b")) return parse_integer(text, token, digits.substr(2), 2);

    const bool hexadecimal = digits.starts_with("0x");
    if (hexadecimal) digits.remove_prefix(2);
    if (digits.find_first_of(hexadecimal ? "p" : ".e") == std::string_view::npos) {
        if (hexadecimal) return parse_integer(text, token, digits, 16);
        return parse_integer(text, token, digits, digits[0] == '0' ? 8 : 10);
    }
    const auto format = hexadecimal ? std::chars_format::hex : std::chars_format::general;
    if (!digits.ends_with('f')) return parse_float<double>(text, token, digits, format);
    return parse_float<float>(text, token, digits.substr(0, digits.size() - 1), format);
}

}  // namespace libpar::expr
