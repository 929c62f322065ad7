#include "support/random_expression.h"

namespace tests {
namespace {

using conformance::is_float;
using conformance::Random;

constexpr int kPrimary = 12;
constexpr int kUnary = 11;

struct Text {
    std::string text;
    int precedence;
    par_type type;
    bool is_constant = false;

    // In brackets only where it must be, so that the two parsers' precedence is compared too.
    std::string at_least(int wanted) const { return precedence >= wanted ? text : "(" + text + ")"; }
};

constexpr par_type promoted(par_type type) { return std::max<par_type>(type, PAR_I32); }
constexpr par_type common_type(par_type a, par_type b) { return std::max(promoted(a), promoted(b)); }

struct Binary {
    const char* symbol;
    int precedence;
    bool needs_integers;
    bool gives_truth;
};

constexpr auto kBinaries = std::to_array<Binary>(
    {{"*", 10, false, false}, {"/", 10, false, false}, {"%", 10, true, false}, {"+", 9, false, false},
     {"-", 9, false, false},  {"+", 9, false, false},  {"-", 9, false, false}, {"<<", 8, true, false},
     {">>", 8, true, false},  {"<", 7, false, true},   {"<=", 7, false, true}, {">", 7, false, true},
     {">=", 7, false, true},  {"==", 6, false, true},  {"!=", 6, false, true}, {"&", 5, true, false},
     {"^", 4, true, false},   {"|", 3, true, false},   {"&&", 2, false, true}, {"||", 1, false, true}});

enum class Functions : uint8_t { kAll, kExact };

// It keeps to text that means the same in C: it computes nothing from constants alone, casts the signed
// operand of a comparison or choice with an unsigned one, and brackets what the language refuses to group
// silently.
class Generator {
public:
    Generator(Random& random, Functions functions) : random_(random), functions_(functions) {}

    void add_name(const std::string& name, par_type type) { names_.push_back({name, kPrimary, type}); }

    Text any(int depth) {
        if (depth == 0 || random_.one_in(12)) return leaf();
        switch (random_.below(12)) {
            case 0: return unary(depth - 1);
            case 1: return conditional(depth - 1);
            case 2: return cast(random_.pick(conformance::kNumberTypes), variable(any(depth - 1)));
            case 3:
            case 4: return call(depth - 1);
            default: return binary(depth - 1);
        }
    }

    Text variable(const Text& value) { return value.is_constant ? random_.pick(names_) : value; }

private:
    Text leaf() {
        using Literal = std::pair<const char*, par_type>;
        constexpr auto kFloats = std::to_array<Literal>({{"0.5f", PAR_F32},
                                                         {"3.", PAR_F64},
                                                         {"1e10", PAR_F64},
                                                         {".1f", PAR_F32},
                                                         {"0x1p-3", PAR_F64},
                                                         {"2.5", PAR_F64},
                                                         {"f32(inf)", PAR_F32}});
        constexpr auto kIntegers = std::to_array<Literal>({{"0", PAR_I32},
                                                           {"1", PAR_I32},
                                                           {"7", PAR_I32},
                                                           {"3u", PAR_U32},
                                                           {"255", PAR_I32},
                                                           {"0x80000000", PAR_U32},
                                                           {"2147483648", PAR_I64},
                                                           {"0xffull", PAR_U64},
                                                           {"017", PAR_I32},
                                                           {"5L", PAR_I64},
                                                           {"'z'", PAR_I32}});
        if (!random_.one_in(3)) return random_.pick(names_);
        const auto [text, type] = random_.one_in(3) ? random_.pick(kFloats) : random_.pick(kIntegers);
        return {text, kPrimary, type, !is_float(type)};
    }

    static Text cast(par_type type, const Text& value) {
        return {conformance::type_name(type) + "(" + value.text + ")", kPrimary, type};
    }

    static Text comparable(par_type common, const Text& value) {
        const bool is_unsigned = common == PAR_U32 || common == PAR_U64;
        return is_unsigned && value.type != common && !value.is_constant ? cast(common, value) : value;
    }

    Text integer(const Text& value) {
        return is_float(value.type) ? cast(conformance::kNumberTypes.at(random_.below(8)), value) : value;
    }

    Text unary(int depth) {
        const std::string symbol = random_.pick(std::array{"-", "+", "~", "!"});
        Text value = variable(any(depth));
        if (symbol == "~") value = integer(value);
        return {symbol + " " + value.at_least(kUnary), kUnary,
                symbol == "!" ? par_type{PAR_I32} : promoted(value.type)};
    }

    Text conditional(int depth) {
        const std::array parts{any(depth), any(depth), any(depth)};
        const par_type common = common_type(parts[1].type, parts[2].type);
        return {parts[0].at_least(1) + " ? " + comparable(common, parts[1]).text + " : " +
                    comparable(common, parts[2]).text,
                0, common};
    }

    static std::string operand_of(const Binary& op, const Text& value, int precedence) {
        const bool is_bitwise_or_comparison = op.precedence >= 3 && op.precedence <= 7;
        const bool is_truth = value.precedence == 6 || value.precedence == 7 ||
                              (value.precedence == kUnary && value.text[0] == '!');
        const bool misleads =
            (is_bitwise_or_comparison && is_truth) || (op.precedence == 8 && value.precedence == 9);
        return value.at_least(misleads ? kPrimary : precedence);
    }

    // Divisors and shift counts are kept to where C defines the result.
    Text binary(int depth) {
        const Binary op = random_.pick(kBinaries);
        const std::string symbol = op.symbol;
        Text left = any(depth);
        Text right = any(depth);
        if (left.is_constant) right = variable(right);
        if (op.needs_integers) left = integer(left);
        if (op.needs_integers) right = integer(right);
        const par_type common = common_type(left.type, right.type);
        const bool is_shift = op.precedence == 8;
        const auto masked = [&](const char* mask) { return operand_of({"&", 5}, right, 5) + " & " + mask; };
        if (is_shift) right = {masked("31"), 5, promoted(right.type)};
        if ((symbol == "/" || symbol == "%") && !is_float(common))
            right = {(right.is_constant || random_.one_in(2) ? "1 + (" : "-2 - (") + masked("255") + ")", 9,
                     promoted(right.type)};
        if (op.precedence == 6 || op.precedence == 7) {
            left = comparable(common, left);
            right = comparable(common, right);
        }
        return {operand_of(op, left, op.precedence) + " " + symbol + " " +
                    operand_of(op, right, op.precedence + 1),
                op.precedence,
                op.gives_truth ? par_type{PAR_I32}
                : is_shift     ? promoted(left.type)
                               : common};
    }

    Text call(int depth) {
        // A NaN's sign is not fixed, so copysign is left out.
        constexpr size_t kExactFunctions = 16;
        constexpr std::array kNames{"abs",      "min",   "max",   "clamp", "fma",   "sqrt",  "floor",
                                    "ceil",     "trunc", "round", "rint",  "isnan", "isinf", "fmod",
                                    "popcount", "clz",   "exp",   "exp2",  "expm1", "log",   "log2",
                                    "log10",    "log1p", "pow",   "sin",   "cos",   "tan",   "tanh",
                                    "asin",     "acos",  "atan",  "atan2", "erf",   "hypot"};
        const std::string name =
            kNames.at(random_.below(functions_ == Functions::kExact ? kExactFunctions : kNames.size()));
        if (name == "popcount" || name == "clz")
            return {name + "(" + integer(any(depth)).text + ")", kPrimary, PAR_I32};
        const bool takes_two = name == "min" || name == "max" || name == "pow" || name == "atan2" ||
                               name == "hypot" || name == "fmod";
        std::vector<Text> arguments(name == "clamp" || name == "fma" ? 3 : takes_two ? 2 : 1);
        const bool keeps_type = name == "abs" || name == "min" || name == "max" || name == "clamp";
        Text result{name + "(", kPrimary, keeps_type ? PAR_I32 : PAR_F32};
        for (Text& argument : arguments) {
            argument = any(depth);
            result.type = common_type(
                result.type, keeps_type || argument.type == PAR_F32 ? argument.type : par_type{PAR_F64});
        }
        for (const Text& argument : arguments)
            result.text +=
                comparable(result.type, argument).text + (&argument == &arguments.back() ? ")" : ", ");
        if (name == "isnan" || name == "isinf") result.type = PAR_I32;
        return result;
    }

    Random& random_;
    Functions functions_;
    std::vector<Text> names_{{"i", kPrimary, PAR_I64}};
};

RandomExpression make_expression(Random& random, Functions functions, size_t alternatives) {
    RandomExpression expression{.out_type = random.one_in(2) ? random.pick(conformance::kNumberTypes)
                                                             : par_type{PAR_F64}};
    Generator generator(random, functions);
    for (const char* name : {"a", "b", "c"}) {
        expression.types.push_back(random.pick(conformance::kNumberTypes));
        generator.add_name(name, expression.types.back());
    }
    const Text local = generator.variable(generator.any(2));
    expression.local = local.text;
    generator.add_name("t", local.type);
    const auto any_result = [&] { return generator.any(1 + static_cast<int>(random.below(4))).text; };
    if (alternatives == 1) {
        expression.result = any_result();
        return expression;
    }
    for (size_t k = 0; k < alternatives; ++k) {
        if (k + 1 != alternatives)
            expression.result += "i % " + std::to_string(alternatives) + " == " + std::to_string(k) + " ? ";
        expression.result += conformance::type_name(expression.out_type) + '(' + any_result() + ')';
        if (k + 1 != alternatives) expression.result += " : ";
    }
    return expression;
}

}  // namespace

RandomExpression make_random_expression(Random& random) {
    return make_expression(random, Functions::kAll, 1);
}

RandomExpression make_exact_expression(Random& random, size_t alternatives) {
    return make_expression(random, Functions::kExact, alternatives);
}

std::string make_exact_value(Random& random, const std::vector<Operand>& operands, par_type type) {
    Generator generator(random, Functions::kExact);
    for (const auto& [text, own_type] : operands) generator.add_name(text, own_type);
    const Text value = generator.variable(generator.any(1 + static_cast<int>(random.below(2))));
    return conformance::type_name(type) + '(' + value.text + ')';
}

const char* const kCPrelude = R"(
#include <math.h>
#include <stdint.h>
typedef int8_t i8; typedef uint8_t u8; typedef int16_t i16; typedef uint16_t u16; typedef int32_t i32;
typedef uint32_t u32; typedef int64_t i64; typedef uint64_t u64; typedef float f32; typedef double f64;
#define SATURATE(T, low, high) \
    static T T##_from_real(double v) { return v != v ? 0 : v <= low ? low : v >= high ? high : (T)v; } \
    static T T##_from_integer(u64 v) { return (T)v; }
SATURATE(i8, INT8_MIN, INT8_MAX) SATURATE(i16, INT16_MIN, INT16_MAX) SATURATE(i32, INT32_MIN, INT32_MAX)
SATURATE(i64, INT64_MIN, INT64_MAX) SATURATE(u8, 0, UINT8_MAX) SATURATE(u16, 0, UINT16_MAX)
SATURATE(u32, 0, UINT32_MAX) SATURATE(u64, 0, UINT64_MAX)
#define CAST(T, x) _Generic((x), f32: T##_from_real, f64: T##_from_real, default: T##_from_integer)(x)
#define i8(x) CAST(i8, x)
#define u8(x) CAST(u8, x)
#define i16(x) CAST(i16, x)
#define u16(x) CAST(u16, x)
#define i32(x) CAST(i32, x)
#define u32(x) CAST(u32, x)
#define i64(x) CAST(i64, x)
#define u64(x) CAST(u64, x)
#define f32(x) ((f32)(x))
#define f64(x) ((f64)(x))
#define inf INFINITY
#define FUNCTIONS(T) \
    static int T##_below(T a, T b) { return a == b ? signbit((double)a) != 0 : a < b; } \
    static T T##_min(T a, T b) { return a != a || T##_below(a, b) ? a : b; } \
    static T T##_max(T a, T b) { return a != a || (b == b && !T##_below(a, b)) ? a : b; } \
    static T T##_clamp(T a, T low, T high) { return T##_min(T##_max(a, low), high); } \
    static T T##_abs(T a) { return signbit((double)a) ? -a : a; }
FUNCTIONS(i32) FUNCTIONS(u32) FUNCTIONS(i64) FUNCTIONS(u64) FUNCTIONS(f32) FUNCTIONS(f64)
#define FOR(x, name) _Generic((x), i32: i32_##name, u32: u32_##name, long: i64_##name, long long: i64_##name, \
    unsigned long: u64_##name, unsigned long long: u64_##name, f32: f32_##name, f64: f64_##name)
#define min(x, y) FOR((x) + (y), min)(x, y)
#define max(x, y) FOR((x) + (y), max)(x, y)
#define clamp(x, y, z) FOR((x) + (y) + (z), clamp)(x, y, z)
#define abs(x) FOR(+(x), abs)(x)
static int is_nan(double v) { return v != v; }
#undef isnan
#define isnan(x) is_nan(x)
static int is_inf(double v) { return fabs(v) == INFINITY; }
#undef isinf
#define isinf(x) is_inf(x)
static int ones(u64 v, int bits) { return bits == 0 ? 0 : (int)(v & 1) + ones(v >> 1, bits - 1); }
static int zeros(u64 v, int bits) { return bits == 0 || v >> (bits - 1) & 1 ? 0 : 1 + zeros(v, bits - 1); }
#define popcount(x) ones(x, 8 * sizeof(x))
#define clz(x) zeros(x, 8 * sizeof(x))
#include <tgmath.h>
)";

}  // namespace tests
