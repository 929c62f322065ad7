#include "expr/print_values.h"

#include <bit>
#include <charconv>
#include <cmath>

#include "expr/vocabulary.h"

namespace libpar::expr {
namespace {

std::string cast(std::string_view type, std::string_view a) { return concat('(', type, ")(", a, ')'); }
std::string as_unsigned(std::string_view a, par_type type) { return cast(concat("par_u", bits_in(type)), a); }
std::string math(par_type type, std::string_view function) {
    return concat("PAR_MATH_F", bits_in(type), '(', function, ')');
}

// A hexadecimal literal is exact, and the same in every locale.
std::string float_literal(double value, par_type type) {
    const std::string_view suffix = kNumberTypes[type].c_suffix;
    if (!std::isfinite(value))
        return concat(std::isnan(value) ? "(0.0" : "(1.0", suffix, " / 0.0", suffix, ')');
    std::array<char, 32> digits{};
    const char* end =
        std::to_chars(digits.begin(), digits.end(), std::fabs(value), std::chars_format::hex).ptr;
    return concat(value < 0 ? "-0x" : "0x", std::string_view(digits.data(), end - digits.data()), suffix);
}

std::string integer_literal(uint64_t bits, par_type type) { return cast(c_type(type), concat(bits, 'u')); }

std::string literal_text(uint64_t bits, par_type type) {
    const auto as_double = [&]<class T>(T /*zero*/) -> double { return std::bit_cast<T>(BitsOf<T>(bits)); };
    return is_float(type) ? float_literal(per_type(as_double)[type], type) : integer_literal(bits, type);
}

std::string conversion(const std::string& a, par_type from, par_type to) {
    if (!is_float(from) || is_float(to)) return cast(c_type(to), a);
    const size_t value_bits = bits_in(to) - (is_signed(to) ? 1 : 0);
    const double past_highest = std::ldexp(1.0, static_cast<int>(value_bits));
    const uint64_t highest = highest_integer(to);
    return concat(a, " != ", a, " ? ", integer_literal(0, to), " : ", a,
                  " >= ", float_literal(past_highest, from), " ? ", integer_literal(highest, to), " : ", a,
                  " <= ", float_literal(is_signed(to) ? -past_highest : 0, from), " ? ",
                  integer_literal(is_signed(to) ? highest + 1 : 0, to), " : ", cast(c_type(to), a));
}

std::string negation(const std::string& a, par_type type) {
    return is_float(type) ? concat('-', a) : cast(c_type(type), concat("0 - ", as_unsigned(a, type)));
}

std::string arithmetic(Op op, const std::string& a, const std::string& b, par_type type) {
    const std::string symbol = concat(' ', spelling(op), ' ');
    if (is_float(type)) return concat(a, symbol, b);
    if (op != Op::kDivide && op != Op::kRemainder)
        return cast(c_type(type), concat(as_unsigned(a, type), symbol, as_unsigned(b, type)));
    const std::string by_minus_one =
        is_signed(type) ? concat(b, " == -1 ? ", op == Op::kDivide ? negation(a, type) : "0", " : ") : "";
    return concat(b, " == 0 ? 0 : ", by_minus_one, a, symbol, b);
}

std::string min_or_max(Op op, const std::string& a, const std::string& b, par_type type) {
    const std::string_view beats = op == Op::kMin ? " < " : " > ";
    if (!is_float(type)) return concat(a, beats, b, " ? ", a, " : ", b);
    // 1 / a tells -0 from +0.
    return concat(a, " != ", a, " || ", a, beats, b, " || (", a, " == ", b, " && 1 / ", a, beats, "0) ? ", a,
                  " : ", b);
}

std::string bit_count(Op op, const std::string& a, par_type type) {
    const std::string bits = cast("par_u64", as_unsigned(a, type));
    if (op == Op::kPopcount) return concat("(par_i32)PAR_POPCOUNT(", bits, ')');
    return concat(a, " == 0 ? ", bits_in(type), " : (par_i32)PAR_CLZ(", bits, ") - ", 64 - bits_in(type));
}

// The slowest dimension of a grid needs none.
std::string modulo(const Node& node, const std::string& value, const std::string& period) {
    return node.value != 0 ? value : concat(value, " % (par_u64)", period);
}

}  // namespace

std::string is_in_range(const Node& node, const std::string& index) {
    return concat("(par_u64)", index, " < (par_u64)p", node.value, "_size");
}

std::string address_of(const Node& node, const std::string& index) {
    return concat("(PAR_GLOBAL ", writes(node.op) ? "" : "const ", c_type(node.type), "*)(p", node.value,
                  "_data + ", index, " * p", node.value, "_stride)");
}

std::string print_value(const Node& node, std::vector<std::string> operands, par_type operand_type) {
    const std::string& a = operands[0];
    const std::string& b = operands[1];
    const std::string count = concat('(', b, " & ", bits_in(node.type) - 1, ')');
    switch (node.op) {
        case Op::kLiteral: return literal_text(node.value, node.type);
        case Op::kParameter: return concat('p', node.value);
        case Op::kSize: return concat('p', node.value, "_size");
        case Op::kIndexedRead:
        case Op::kLoad: return concat(is_in_range(node, a), " ? *", address_of(node, a), " : 0");
        case Op::kChecked:
        case Op::kCarried:
        case Op::kResult: return a;
        case Op::kNext: return b;
        case Op::kIndex: return "i";
        case Op::kCoordinate: return cast("par_i64", modulo(node, concat("(par_u64)i / (par_u64)", a), b));
        case Op::kZeroOutside:
            return concat(modulo(node, "(par_u64)i", b), " + (par_u64)", operands[2], " < (par_u64)", b,
                          " ? ", a, " : 0");
        case Op::kConvert: return conversion(a, operand_type, node.type);
        case Op::kNegate: return negation(a, node.type);
        case Op::kBitNot: return concat('~', a);
        case Op::kAdd:
        case Op::kSubtract:
        case Op::kMultiply:
        case Op::kDivide:
        case Op::kRemainder: return arithmetic(node.op, a, b, node.type);
        case Op::kShiftLeft: return cast(c_type(node.type), concat(as_unsigned(a, node.type), " << ", count));
        case Op::kShiftRight: return concat(a, " >> ", count);
        case Op::kSelect: return concat(a, " ? ", b, " : ", operands[2]);
        case Op::kMin:
        case Op::kMax: return min_or_max(node.op, a, b, node.type);
        case Op::kPopcount:
        case Op::kClz: return bit_count(node.op, a, operand_type);
        case Op::kAbs:
            if (is_float(node.type)) return concat(math(node.type, "fabs"), '(', a, ')');
            return is_signed(node.type) ? concat(a, " < 0 ? ", negation(a, node.type), " : ", a) : a;
        default:
            if (is_operator(node.op)) return concat(a, ' ', spelling(node.op), ' ', b);
            operands.resize(node.operand_count);
            return concat(math(node.type, spelling(node.op)), '(', join(operands, ", "), ')');
    }
}

}  // namespace libpar::expr
