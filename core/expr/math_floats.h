// The float formats, and the double-word arithmetic that the mathematical functions are written in.
#pragma once

#include <cmath>
#include <limits>

#include "expr/term.h"

namespace libpar::expr {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

template <class T>
T by_format(Term x, T for_f32, T for_f64) {
    return x.type() == PAR_F32 ? for_f32 : for_f64;
}

inline int fraction_bits(Term x) { return by_format(x, 23, 52); }
inline int exponent_bias(Term x) { return by_format(x, 127, 1023); }
inline uint64_t fraction_mask(Term x) { return (uint64_t{1} << fraction_bits(x)) - 1; }
inline double power_of_two(int exponent) { return std::ldexp(1.0, exponent); }

// Adding this rounds a small number to an integer, which is then in the low bits of the sum.
inline double rounding_shift(Term x) { return 1.5 * power_of_two(fraction_bits(x)); }

// From this float up to twice it, the ULP is 1.
inline double integer_base(Term x) { return power_of_two(fraction_bits(x)); }

// Gives that base plus the number, which is unsigned and less than it, in the type of `like`. Unlike a
// conversion from 64 bits, this is quick with AVX2.
inline Term above_base(Term number, Term like) {
    return (number.converted(like.bits().type()) | like.like(integer_base(like)).node().value)
        .as(like.type());
}

inline Term is_infinite(Term x) { return is_equal(magnitude(x), kInfinity); }

inline Term nearest_even(Term x) {
    const double shift = integer_base(x);
    const Term size = magnitude(x);
    return choose(size < shift, flip_sign(size + shift - shift, sign_bit(x)), x);
}

// The coefficients are in ascending order. Each format has its own.
struct Polynomial {
    std::span<const double> f32;
    std::span<const double> f64;

    Term operator()(Term x) const {
        const std::span<const double> own = by_format(x, f32, f64);
        Term sum = x.like(own.back());
        for (size_t k = own.size() - 1; k-- > 0;) sum = multiply_add(sum, x, own[k]);
        return sum;
    }
};

// The unevaluated sum of two floats, of which the second is about an ULP of the first or less.
struct DoubleWord {
    Term high;
    Term low;

    Term rounded() const { return high + low; }
};

// A real number as the sum of three floats, each the nearest to what those before it leave.
struct Real {
    std::array<double, 3> f32;
    std::array<double, 3> f64;

    std::array<double, 3> parts(Term like) const { return by_format(like, f32, f64); }
    DoubleWord in(Term like) const { return {like.like(parts(like)[0]), like.like(parts(like)[1])}; }
};

// Dekker's Fast2Sum, which is exact if `larger` is 0 or has at least the other's exponent.
inline DoubleWord exact_sum(Term larger, Term smaller) {
    const Term sum = larger + smaller;
    return {sum, larger - sum + smaller};
}

inline DoubleWord exact_product(Term a, Term b) {
    const Term product = a * b;
    return {product, multiply_add(a, b, -product)};
}

inline DoubleWord ordered_sum(DoubleWord larger, DoubleWord smaller) {
    const auto [high, low] = exact_sum(larger.high, smaller.high);
    return {high, low + (larger.low + smaller.low)};
}

inline DoubleWord product_of(DoubleWord a, DoubleWord b) {
    const auto [high, low] = exact_product(a.high, b.high);
    return {high, multiply_add(a.high, b.low, multiply_add(a.low, b.high, low))};
}

}  // namespace libpar::expr
