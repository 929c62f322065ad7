// exp(x) is 2^k exp(r), where k is the integer nearest x / ln 2.
#include <numbers>

#include "expr/math.h"
#include "expr/math_constants.h"

namespace libpar::expr {
namespace {

// Beyond this power of two, either way, every result is 0 or infinite.
double widest_exponent(Term x) { return exponent_bias(x) + fraction_bits(x) + 2; }
double widest_argument(Term x) { return widest_exponent(x) * std::numbers::ln2; }

Term clamped(Term x, double limit) { return at_least(at_most(x, limit), -limit); }

// An integer k, and a float that has k plus twice the exponent's bias in its low bits.
struct Exponent {
    static double shift(Term x) { return rounding_shift(x) + 2 * exponent_bias(x); }
    static Exponent nearest(Term x) { return {x + shift(x)}; }
    static Exponent of_natural(Term x) { return {multiply_add(x, std::numbers::log2e, shift(x))}; }

    Term value() const { return shifted - shift(shifted); }
    // The difference is exact for part 0.
    Term take_from(Term x, size_t part) const { return multiply_add(value(), -kLn2.parts(x)[part], x); }

    // Two factors reach the denormals and infinity with one rounding.
    Term scale(Term x) const {
        const Term first = shifted.bits() >> 1 << fraction_bits(x);
        return x * first.as(x.type()) * ((shifted.bits() << fraction_bits(x)) - first).as(x.type());
    }

    Term shifted;
};

Term exponential_near_zero(Term r) { return multiply_add(multiply_add(kExpFit(r), r, 1), r, 1); }

}  // namespace

Term exponential(Term x) {
    x = clamped(x, widest_argument(x));
    const Exponent k = Exponent::of_natural(x);
    return k.scale(exponential_near_zero(k.take_from(k.take_from(x, 0), 1)));
}

Term exponential2(Term x) {
    x = clamped(x, widest_exponent(x));
    const Exponent k = Exponent::nearest(x);
    return k.scale(exponential_near_zero((x - k.value()) * std::numbers::ln2));
}

Term exponential(DoubleWord x) {
    const Term high = clamped(x.high, widest_argument(x.high));
    const Exponent k = Exponent::of_natural(high);
    const auto [r, r_low] =
        exact_sum(k.take_from(high, 0), k.take_from(choose(is_equal(high, x.high), x.low, 0), 1));
    const auto [sum, sum_low] = exact_sum(r.like(1), r);
    return k.scale(sum + (sum_low + multiply_add(r * r, kExpFit(r), multiply_add(r_low, r, r_low))));
}

// Half of 2^k (expm1(r) + 1) - 1 is computed, since 2^k itself may overflow where the result does not.
Term exponential_minus_one(Term x) {
    const Term limited =
        at_least(at_most(x, (exponent_bias(x) + 1.25) * std::numbers::ln2), -fraction_bits(x));
    const Exponent k = Exponent::of_natural(limited);
    const Term r = k.take_from(k.take_from(limited, 0), 1);
    const Term small = multiply_add(r * r, kExpFit(r), r);
    const Term half_power = ((k.shifted.bits() - (exponent_bias(x) + 1)) << fraction_bits(x)).as(x.type());
    const Term half = multiply_add(half_power, small, half_power - 0.5);
    return with_sign_of(choose(is_equal(k.value(), 0), small, half + half), x);
}

Term hyperbolic_tangent(Term x) {
    const Term size = at_most(magnitude(x), 20);
    const Term grown = exponential_minus_one(size + size);
    return flip_sign(grown / (grown + 2), sign_bit(x));
}

Term error_function(Term x) {
    const Term size = at_most(magnitude(x), by_format(x, 4, 6));
    const Term near_zero = multiply_add(size, kErfFit(size * size), size);
    return flip_sign(choose(size < 1, near_zero, 1 - exponential(kLogErfcFit(size - 1))), sign_bit(x));
}

}  // namespace libpar::expr
