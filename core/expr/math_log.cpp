// log(x) is e ln 2 + log1p(f), where x = 2^e (1 + f), and 1 + f is from sqrt(1/2) to sqrt(2).
#include <numbers>

#include "expr/math.h"
#include "expr/math_constants.h"

namespace libpar::expr {
namespace {

struct LogArgument {
    // It holds for all but positive normal numbers.
    Term is_special;
    Term exponent;
    Term fraction;
    Term whole;

    static LogArgument of(Term x) {
        const int places = fraction_bits(x);
        const uint64_t least_normal = uint64_t{1} << places;
        const Term is_special = x.bits() - least_normal >= x.like(kInfinity).node().value - least_normal;
        const Term normal = choose_rarely(is_special, x * power_of_two(places), x);
        const uint64_t lowest = x.like(std::numbers::sqrt2 / 2).node().value;
        const Term moved = normal.bits() + (x.like(1).node().value - lowest);
        const double bias = integer_base(x) + exponent_bias(x);
        return {
            is_special,
            above_base(moved >> places, x) - choose_rarely(is_special, x.like(bias + places), x.like(bias)),
            ((moved & fraction_mask(x)) + lowest).as(x.type()) - 1, x};
    }

    // Any base has the same logarithms of 0, of negative numbers, of infinity and of NaN.
    Term unless_special(Term usual) const {
        const Term infinity = whole.like(kInfinity);
        const Term finite = choose(is_equal(whole, 0), -infinity, choose(whole < 0, kNan, usual));
        return choose_rarely(is_special, choose(whole < infinity, finite, whole), usual);
    }

    // Gives log1p(f) - f, as two factors.
    std::array<Term, 2> excess() const {
        const Term f = fraction;
        if (f.type() == PAR_F32) return {f * f, kLogFit(f)};
        const Term s = f / (f + 2);
        return {s, multiply_add(s * s, kLogFit(s * s), -f)};
    }

    // `small` is added before the last roundings.
    Term natural(std::optional<Term> small) const {
        const auto [ln2, ln2_low] = kLn2.in(whole);
        const auto [a, b] = excess();
        const Term least = small ? multiply_add(exponent, ln2_low, *small) : exponent * ln2_low;
        return unless_special(multiply_add(exponent, ln2, fraction + multiply_add(a, b, least)));
    }

    // It has 11 bits more than the format, which pow needs for its largest results.
    DoubleWord long_natural() const {
        const auto [divisor, divisor_low] = exact_sum(fraction.like(2), fraction);
        const Term reciprocal = 1 / divisor;
        const Term first = fraction * reciprocal;
        const Term rest = multiply_add(-first, divisor_low, multiply_add(-first, divisor, fraction));
        const DoubleWord s{first, rest * reciprocal};
        const DoubleWord square = product_of(s, s);
        const DoubleWord two_thirds = kTwoThirds.in(first);
        const DoubleWord series = exact_sum(two_thirds.high, square.high * kLongLogFit(square.high));
        const DoubleWord tail = product_of(product_of(s, square), {series.high, series.low + two_thirds.low});
        const DoubleWord ln2 = kLn2.in(first);
        const DoubleWord octaves = exact_product(exponent, ln2.high);
        return ordered_sum({octaves.high, multiply_add(exponent, ln2.low, octaves.low)},
                           ordered_sum({s.high + s.high, s.low + s.low}, tail));
    }
};

}  // namespace

Term logarithm(Term x) { return LogArgument::of(x).natural({}); }

Term logarithm2(Term x) {
    const LogArgument argument = LogArgument::of(x);
    const auto [a, b] = argument.excess();
    const auto [factor, factor_low] = kLog2OfE.in(x);
    const Term small = multiply_add(a * b, factor, argument.fraction * factor_low);
    return argument.unless_special(multiply_add(argument.fraction, factor, small) + argument.exponent);
}

// The extra bits make it exact for powers of ten.
Term logarithm10(Term x) {
    const LogArgument argument = LogArgument::of(x);
    return argument.unless_special(product_of(argument.long_natural(), kLog10OfE.in(x)).rounded());
}

// The rounding error of 1 + x is corrected to first order.
Term logarithm_of_one_plus(Term x) {
    const auto [sum, error] = exact_sum(at_least(x, 1), at_most(x, 1));
    return choose(is_equal(x, 0), x, LogArgument::of(sum).natural(error / sum));
}

// The special cases are those of C's Annex F.
Term power(Term x, Term y) {
    const Term base = magnitude(x);
    const LogArgument argument = LogArgument::of(base);
    const DoubleWord natural = argument.long_natural();
    const auto [high, low] = exact_product(y, argument.unless_special(natural.high));
    const Term size = exponential(DoubleWord{high, multiply_add(y, natural.low, low)});

    const auto is_integer = [](Term value) { return is_equal(value.apply(Op::kTrunc), value); };
    const Term of_integer = choose(is_integer(y * 0.5), size, flip_sign(size, sign_bit(x)));
    const Term of_fraction = choose((x < 0) & (base < kInfinity), kNan, size);
    const Term is_one = is_equal(y, 0) | is_equal(x, 1) | (is_equal(base, 1) & is_infinite(y));
    return choose(is_one, 1, choose(is_integer(y), of_integer, of_fraction));
}

}  // namespace libpar::expr
