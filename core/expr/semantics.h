// Defines each operation on one element: it gives C's result, and a fixed one where C's is undefined.
#pragma once

#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "expr/tree.h"
#include "par/cpp/detail/philox.hpp"

namespace libpar::expr {

// Integers are computed in this type, which wraps on overflow and is too wide to be promoted to int.
template <class T>
using Wrapping = std::conditional_t<std::is_floating_point_v<T>, T,
                                    std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>>;

// A signed type shares the unsigned type's kernel for each operation that gives both the same bits.
template <Op kOp, class T>
using KernelType =
    std::conditional_t<std::is_integral_v<T> && kOp != Op::kDivide && kOp != Op::kRemainder &&
                           kOp != Op::kShiftRight && kOp != Op::kLess && kOp != Op::kLessOrEqual &&
                           kOp != Op::kAbs && kOp != Op::kMin && kOp != Op::kMax,
                       BitsOf<T>, T>;

// Whether a typed tree can apply the operation to this operand type.
template <class T>
constexpr bool occurs(Op op) {
    if (op == Op::kPopcount || op == Op::kClz) return std::is_integral_v<T>;
    if (op == Op::kPhilox) return std::is_same_v<T, uint64_t>;
    if (op < Op::kNegate || sizeof(T) < 4) return false;
    if (op == Op::kBitNot || (op >= Op::kRemainder && op <= Op::kBitXor)) return std::is_integral_v<T>;
    return op < Op::kFma || std::is_floating_point_v<T>;
}

constexpr size_t operand_count(Op op) {
    if (op == Op::kSelect || op == Op::kFma || op == Op::kPhilox) return 3;
    return (op >= Op::kAdd && op <= Op::kNotEqual) || op == Op::kMin || op == Op::kMax ? 2 : 1;
}

// The operation's identity element, which preserves even the sign of a zero.
template <Op kOp, class T>
constexpr T neutral() {
    using Limits = std::numeric_limits<T>;
    if (kOp == Op::kMultiply) return 1;
    if (kOp == Op::kBitAnd) return static_cast<T>(-1);
    if (kOp == Op::kMin) return Limits::has_infinity ? Limits::infinity() : Limits::max();
    if (kOp == Op::kMax) return Limits::has_infinity ? static_cast<T>(-Limits::infinity()) : Limits::min();
    return static_cast<T>(-0.0);
}

template <class To, class From>
[[gnu::always_inline]] constexpr To convert(From value) {
    if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
        using Limits = std::numeric_limits<To>;
        // Both bounds are powers of two or zero, so they are exact.
        constexpr auto kLowest = static_cast<From>(Limits::min());
        constexpr From kPastHighest = static_cast<From>(Limits::max() >> 1 ^ Limits::max()) * 2;
        const From in_range = value > kLowest && value < kPastHighest ? value : From{0};
        const To low = value <= kLowest ? Limits::min() : static_cast<To>(in_range);
        return value >= kPastHighest ? Limits::max() : low;
    } else {
        return static_cast<To>(value);  // NOLINT(bugprone-signed-char-misuse): i8 is a number
    }
}

// The bits of two equal or unordered floats are ORed: that gives -0 from two zeros, and NaN from a NaN.
template <class T>
[[gnu::always_inline]] constexpr T minimum(T a, T b) {
    if constexpr (std::is_floating_point_v<T>) {
        const BitsOf<T> from_a = b < a ? 0 : std::bit_cast<BitsOf<T>>(a);
        const BitsOf<T> from_b = a < b ? 0 : std::bit_cast<BitsOf<T>>(b);
        return std::bit_cast<T>(from_a | from_b);
    } else {
        return b < a ? b : a;
    }
}

template <class T>
[[gnu::always_inline]] constexpr T maximum(T a, T b) {
    if constexpr (std::is_floating_point_v<T>) {
        return -minimum(-a, -b);
    } else {
        return a < b ? b : a;
    }
}

template <class T>
[[gnu::always_inline]] constexpr T negate(T a) {
    return static_cast<T>(-static_cast<Wrapping<T>>(a));
}

template <class T>
[[gnu::always_inline]] constexpr T divide(T a, T b) {
    if constexpr (std::is_integral_v<T>) {
        if (b == 0) return 0;
        if (std::is_signed_v<T> && b == static_cast<T>(-1)) return negate(a);
    }
    return a / b;
}

template <class T>
[[gnu::always_inline]] constexpr T remainder(T a, T b) {
    return b == 0 || (std::is_signed_v<T> && b == static_cast<T>(-1)) ? 0 : a % b;
}

template <Op kOp, class T>
[[gnu::always_inline]] constexpr auto apply(T a) {
    if constexpr (kOp == Op::kNegate) return negate(a);
    if constexpr (kOp == Op::kBitNot) return static_cast<T>(~a);
    if constexpr (kOp == Op::kAbs && std::is_floating_point_v<T>) return std::fabs(a);
    if constexpr (kOp == Op::kAbs && std::is_integral_v<T>) return std::cmp_less(a, 0) ? negate(a) : a;
    if constexpr (kOp == Op::kSqrt) return std::sqrt(a);
    if constexpr (kOp == Op::kFloor) return std::floor(a);
    if constexpr (kOp == Op::kCeil) return std::ceil(a);
    if constexpr (kOp == Op::kTrunc) return std::trunc(a);
    if constexpr (kOp == Op::kRound) return std::round(a);
    if constexpr (kOp == Op::kPopcount) return int32_t{std::popcount(static_cast<BitsOf<T>>(a))};
    if constexpr (kOp == Op::kClz) return int32_t{std::countl_zero(static_cast<BitsOf<T>>(a))};
}

template <Op kOp, class T>
[[gnu::always_inline]] constexpr auto apply(T a, T b) {
    using W = Wrapping<T>;
    [[maybe_unused]] constexpr unsigned kCountMask = sizeof(T) * 8 - 1;
    if constexpr (kOp == Op::kAdd) return static_cast<T>(convert<W>(a) + convert<W>(b));
    if constexpr (kOp == Op::kSubtract) return static_cast<T>(convert<W>(a) - convert<W>(b));
    if constexpr (kOp == Op::kMultiply) return static_cast<T>(convert<W>(a) * convert<W>(b));
    if constexpr (kOp == Op::kDivide) return divide(a, b);
    if constexpr (kOp == Op::kRemainder) return remainder(a, b);
    if constexpr (kOp == Op::kShiftLeft) return static_cast<T>(convert<W>(a) << (b & kCountMask));
    if constexpr (kOp == Op::kShiftRight) return static_cast<T>(a >> (b & kCountMask));
    if constexpr (kOp == Op::kBitAnd) return static_cast<T>(a & b);
    if constexpr (kOp == Op::kBitOr) return static_cast<T>(a | b);
    if constexpr (kOp == Op::kBitXor) return static_cast<T>(a ^ b);
    if constexpr (kOp == Op::kLess) return int32_t{a < b};
    if constexpr (kOp == Op::kLessOrEqual) return int32_t{a <= b};
    if constexpr (kOp == Op::kEqual) return int32_t{a == b};
    if constexpr (kOp == Op::kNotEqual) return int32_t{a != b};
    if constexpr (kOp == Op::kMin) return minimum(a, b);
    if constexpr (kOp == Op::kMax) return maximum(a, b);
}

template <Op kOp, class First, class T>
[[gnu::always_inline]] constexpr T apply(First a, T b, T c) {
    if constexpr (kOp == Op::kSelect) return a != 0 ? b : c;
    if constexpr (kOp == Op::kFma) return std::fma(a, b, c);
    if constexpr (kOp == Op::kPhilox) return par::detail::Philox::block(a, b, c);
}

}  // namespace libpar::expr
