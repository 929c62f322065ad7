// The spelling of the language's operators and functions, for the parser and the C printer.
#pragma once

#include <algorithm>

#include "expr/tree.h"

namespace libpar::expr {

struct Syntax {
    std::string_view spelling;
    Op op;
    uint8_t operand_count;
    uint8_t precedence = 0;  // of a binary operator; higher binds tighter
};

// clang-format off
inline constexpr auto kOperators = std::to_array<Syntax>({
    {"+", Op::kPlus, 1}, {"-", Op::kNegate, 1}, {"~", Op::kBitNot, 1}, {"!", Op::kNot, 1},
    {"*", Op::kMultiply, 2, 10}, {"/", Op::kDivide, 2, 10}, {"%", Op::kRemainder, 2, 10},
    {"+", Op::kAdd, 2, 9}, {"-", Op::kSubtract, 2, 9},
    {"<<", Op::kShiftLeft, 2, 8}, {">>", Op::kShiftRight, 2, 8},
    {"<", Op::kLess, 2, 7}, {"<=", Op::kLessOrEqual, 2, 7},
    {">", Op::kGreater, 2, 7}, {">=", Op::kGreaterOrEqual, 2, 7},
    {"==", Op::kEqual, 2, 6}, {"!=", Op::kNotEqual, 2, 6},
    {"&", Op::kBitAnd, 2, 5}, {"^", Op::kBitXor, 2, 4}, {"|", Op::kBitOr, 2, 3},
    {"&&", Op::kAnd, 2, 2}, {"||", Op::kOr, 2, 1},
});

inline constexpr auto kFunctions = std::to_array<Syntax>({
    {"abs", Op::kAbs, 1}, {"min", Op::kMin, 2}, {"max", Op::kMax, 2}, {"clamp", Op::kClamp, 3},
    {"fma", Op::kFma, 3}, {"sqrt", Op::kSqrt, 1},
    {"floor", Op::kFloor, 1}, {"ceil", Op::kCeil, 1}, {"trunc", Op::kTrunc, 1}, {"round", Op::kRound, 1},
    {"rint", Op::kRint, 1}, {"copysign", Op::kCopySign, 2}, {"isnan", Op::kIsNan, 1}, {"isinf", Op::kIsInf, 1},
    {"exp", Op::kExp, 1}, {"exp2", Op::kExp2, 1}, {"expm1", Op::kExpm1, 1}, {"pow", Op::kPow, 2},
    {"log", Op::kLog, 1}, {"log2", Op::kLog2, 1}, {"log10", Op::kLog10, 1}, {"log1p", Op::kLog1p, 1},
    {"sin", Op::kSin, 1}, {"cos", Op::kCos, 1}, {"tan", Op::kTan, 1}, {"tanh", Op::kTanh, 1},
    {"asin", Op::kAsin, 1}, {"acos", Op::kAcos, 1}, {"atan", Op::kAtan, 1}, {"atan2", Op::kAtan2, 2},
    {"erf", Op::kErf, 1}, {"hypot", Op::kHypot, 2}, {"fmod", Op::kFmod, 2},
    {"popcount", Op::kPopcount, 1}, {"clz", Op::kClz, 1},
    {"philox", Op::kPhilox, 3}, {"uniform", Op::kUniform, 1},
    // The first argument of these is an array's name.
    {"size", Op::kSize, 1}, {"lower_bound", Op::kLowerBound, 2}, {"upper_bound", Op::kUpperBound, 2},
    // The first argument of the rest is an element of one.
    {"checked", Op::kCheckedRead, 1}, {"value_or", Op::kValueOr, 2},
    {"atomic_add", Op::kAtomicAdd, 2}, {"atomic_min", Op::kAtomicMin, 2}, {"atomic_max", Op::kAtomicMax, 2},
    {"atomic_and", Op::kAtomicAnd, 2}, {"atomic_or", Op::kAtomicOr, 2}, {"atomic_exchange", Op::kExchange, 2},
    {"atomic_compare_exchange", Op::kCompareExchange, 3},
});
// clang-format on

template <size_t kCount>
const Syntax* find_syntax(const std::array<Syntax, kCount>& table, std::string_view spelling,
                          uint8_t operand_count = 0) {
    const auto* found = std::ranges::find_if(table, [&](const Syntax& each) {
        return each.spelling == spelling && (operand_count == 0 || each.operand_count == operand_count);
    });
    return found != table.end() ? found : nullptr;
}

// The names i0 to i2 are a grid's coordinates, and n0 to n2 are its extents.
inline bool names_dimension(std::string_view name) {
    return name.size() == 2 && (name[0] == 'i' || name[0] == 'n') &&
           static_cast<size_t>(name[1] - '0') < kMostDimensions;
}

inline bool is_operator(Op op) { return std::ranges::find(kOperators, op, &Syntax::op) != kOperators.end(); }

inline std::string_view spelling(Op op) {
    return std::ranges::find(is_operator(op) ? std::span<const Syntax>(kOperators) : kFunctions, op,
                             &Syntax::op)
        ->spelling;
}

}  // namespace libpar::expr
