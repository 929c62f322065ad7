#include "expr/print.h"

#include <bit>
#include <charconv>
#include <cmath>

#include "expr/vocabulary.h"

namespace libpar::expr {
namespace {

constexpr std::string_view kDialect = R"(#ifndef PAR_DIALECT
#define PAR_DIALECT
#include <math.h>
#include <stdint.h>
typedef int8_t par_i8; typedef int16_t par_i16; typedef int32_t par_i32; typedef int64_t par_i64;
typedef uint8_t par_u8; typedef uint16_t par_u16; typedef uint32_t par_u32; typedef uint64_t par_u64;
typedef float par_f32; typedef double par_f64;
#define PAR_FUNCTION static inline
#define PAR_GLOBAL
#define PAR_MATH_F32(name) name##f
#define PAR_MATH_F64(name) name
#define PAR_POPCOUNT(x) __builtin_popcountll(x)
#define PAR_CLZ(x) __builtin_clzll(x)
#endif
)";

std::string c_type(par_type type) { return concat("par_", type_name(type)); }
size_t bits_in(par_type type) { return 8 * size_of(type); }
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

std::string indexed_read(const Node& node, const std::string& index) {
    const std::string array = concat('p', node.value);
    return concat("(par_u64)", index, " < (par_u64)", array, "_size ? *(PAR_GLOBAL const ", c_type(node.type),
                  "*)(", array, "_data + ", index, " * ", array, "_stride) : 0");
}

// The slowest dimension of a grid needs none.
std::string modulo(const Node& node, const std::string& value, const std::string& period) {
    return node.value != 0 ? value : concat(value, " % (par_u64)", period);
}

std::string value_of(const Node& node, const TypedTree& tree) {
    std::vector operands{concat('v', node.operands[0]), concat('v', node.operands[1]),
                         concat('v', node.operands[2])};
    const std::string& a = operands[0];
    const std::string& b = operands[1];
    const par_type operand_type = tree.nodes[node.operands[0]].type;
    const std::string count = concat('(', b, " & ", bits_in(node.type) - 1, ')');
    switch (node.op) {
        case Op::kLiteral: return literal_text(node.value, node.type);
        case Op::kParameter: return concat('p', node.value);
        case Op::kIndexedRead: return indexed_read(node, a);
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

// C, OpenCL C and the GPU compilers all allow this use of a union.
std::string reinterpreter(std::string_view name, par_type from, par_type to) {
    return concat("PAR_FUNCTION ", c_type(to), ' ', name, '(', c_type(from), " x) {\n    union { ",
                  c_type(from), " from; ", c_type(to),
                  " to; } both;\n    both.from = x;\n    return both.to;\n}\n");
}

std::string parameter_list(const TypedTree& tree) {
    std::string text = "par_i64 i";
    for (size_t k = 0; k < tree.parameters.size(); ++k) {
        const uint8_t reads = k < tree.input_reads.size() ? tree.input_reads[k] : uint8_t{PAR_READ_BY_VALUE};
        if ((reads & PAR_READ_BY_VALUE) != 0) text += concat(", ", c_type(tree.parameters[k]), " p", k);
        if ((reads & PAR_READ_BY_INDEX) != 0)
            text += concat(", PAR_GLOBAL const char* p", k, "_data, par_i64 p", k, "_size, par_i64 p", k,
                           "_stride");
    }
    return text;
}

}  // namespace

std::string print_as_c(const TypedTree& tree, std::string_view name) {
    const bool is_tuple = tree.results.size() > 1;
    std::string parameters = parameter_list(tree);
    std::string body;
    std::string helpers;
    for (size_t id = 0; const Node& node : tree.nodes) {
        std::string value;
        if (node.op == Op::kReinterpret) {
            const std::string helper = concat(name, "_v", id);
            helpers += reinterpreter(helper, tree.nodes[node.operands[0]].type, node.type);
            value = concat(helper, "(v", node.operands[0], ')');
        } else {
            value = value_of(node, tree);
        }
        body += concat("    const ", c_type(node.type), " v", id++, " = ", value, ";\n");
    }
    for (size_t k = 0; k < tree.results.size(); ++k) {
        if (is_tuple) parameters += concat(", ", c_type(tree.result(k)), "* r", k);
        body += concat(is_tuple ? concat("    *r", k, " = v") : "    return v", tree.results[k], ";\n");
    }
    return concat(kDialect, helpers, "PAR_FUNCTION ", is_tuple ? "void" : c_type(tree.result()), ' ', name,
                  '(', parameters, ") {\n", body, "}\n");
}

}  // namespace libpar::expr
