// |x| is reduced to a number of quadrants, and an angle of at most pi / 4 either way.
#include <numbers>

#include "expr/math.h"
#include "expr/math_constants.h"

namespace libpar::expr {
namespace {

struct Reduced {
    Term quadrants;  // Only its two lowest bits count.
    DoubleWord angle;

    Term is_odd() const { return differs(quadrants & 1, 0); }
    // Gives that bit of the quadrants plus `more`, as a float's sign.
    Term sign_from(int bit, int more) const {
        const int top = quadrants.width() - 1;
        return (more != 0 ? quadrants + more : quadrants) << (top - bit) & uint64_t{1} << top;
    }
};

// Cody and Waite's reduction.
Reduced reduce_moderate(Term size) {
    const Term shifted = multiply_add(size, 2 * std::numbers::inv_pi, rounding_shift(size));
    const Term k = shifted - rounding_shift(size);
    const std::array parts = kHalfPi.parts(size);
    const auto take_rest = [&](Term from) {
        return multiply_add(k, -parts[2], multiply_add(k, -parts[1], from));
    };
    const Term first = multiply_add(k, -parts[0], size);
    const Term angle = take_rest(first);
    // The subtraction is exact unless the angle is small, and then the low word hardly matters.
    return {shifted.bits(), {angle, choose(magnitude(angle) > 0.25, take_rest(first - angle), 0)}};
}

// Gives `count` words of kTwoOverPi, from that bit on. A barrel shifter of selects stands for a table
// look-up.
std::vector<Term> window_of_two_over_pi(Term first_bit, size_t count, int stages) {
    std::vector<Term> words;
    for (const uint64_t word : std::span(kTwoOverPi).first(count + (size_t{1} << stages)))
        words.push_back(first_bit.like(word));
    for (size_t step = size_t{1} << (stages - 1); step != 0; step /= 2) {
        const Term moves = differs(first_bit & (64 * step), 0);
        for (size_t k = 0; k < count + step; ++k) words[k] = choose(moves, words[k + step], words[k]);
    }
    const Term shift = first_bit & 63;
    for (size_t k = 0; k < count; ++k) words[k] = words[k] << shift | words[k + 1] >> 1 >> (63 - shift);
    return words;
}

// Payne and Hanek's reduction. The bits of 2 / pi before the window would add only whole turns.
Reduced reduce_huge(Term size) {
    const int places = fraction_bits(size);
    const bool is_double = size.type() == PAR_F64;
    const Term bits = size.bits().converted(PAR_U64);
    const Term significand = (bits & fraction_mask(size)) | uint64_t{1} << places;
    const std::vector<Term> window = window_of_two_over_pi(
        (bits >> places) - (exponent_bias(size) + places - 30), is_double ? 3 : 2, is_double ? 4 : 2);
    const Term part = significand * window[1];
    const Term middle = is_double ? part + high_product(significand, window[2]) : part;
    const Term top =
        significand * window[0] + high_product(significand, window[1]) + (middle < part).converted(PAR_U64);

    // These are 128 bits of the distance to the nearest quadrant, which is complemented if it is negative.
    const Term is_negative = top >> 61 & 1;
    const std::array distance{(top << 2 | middle >> 62) ^ -is_negative, middle << 2 ^ -is_negative};
    const int piece_bits = is_double ? 42 : 21;
    const auto piece = [&](int k) {
        const int last = 127 - (k + 1) * piece_bits;
        const Term shifted =
            last >= 64 ? distance[0] >> (last - 64) : distance[0] << (64 - last) | distance[1] >> last;
        return (above_base(shifted & ((uint64_t{1} << piece_bits) - 1), size) - integer_base(size)) *
               power_of_two(last - 128);
    };
    const DoubleWord leading = exact_sum(piece(0), piece(1));
    const DoubleWord product = product_of(exact_sum(leading.high, leading.low + piece(2)), kHalfPi.in(size));
    // An infinity gives NaN.
    const auto [high, low] = exact_sum(product.high, product.low + (size - size));
    const par_type word = size.bits().type();
    const Term sign = is_negative.converted(word) << (size.width() - 1);
    return {((top >> 62) + is_negative).converted(word), {flip_sign(high, sign), flip_sign(low, sign)}};
}

Reduced reduce_angle(Term x) {
    const Term size = magnitude(x);
    const Reduced usual = reduce_moderate(size);
    const Term is_huge = size > power_of_two(by_format(x, 17, 40));
    const Reduced rare = reduce_huge(size);
    return {choose_rarely(is_huge, rare.quadrants, usual.quadrants),
            {choose_rarely(is_huge, rare.angle.high, usual.angle.high),
             choose_rarely(is_huge, rare.angle.low, usual.angle.low)}};
}

Term odd_series(const Polynomial& fit, Term x, Term square) {
    return multiply_add(x * square, fit(square), x);
}
Term sine_near_zero(Term r) { return odd_series(kSinFit, r, r * r); }
Term cosine_near_zero(Term r) { return multiply_add(r * r, kCosFit(r * r), 1); }

// Gives `count` times pi / 2, plus the angle.
Term plus_quadrants(Term count, Term angle) {
    const auto [high, low] = kHalfPi.in(angle);
    return multiply_add(count, high, multiply_add(count, low, angle));
}

// Gives asin(|x|) up to a half, and acos(|x|) beyond.
struct NearerArc {
    explicit NearerArc(Term x) : is_small(magnitude(x) <= 0.5), angle(x) {
        const Term square = choose(is_small, x * x, multiply_add(magnitude(x), -0.5, 0.5));
        const Term root = square.apply(Op::kSqrt);
        angle = odd_series(kAsinFit, choose(is_small, magnitude(x), root + root), square);
    }

    Term is_small;
    Term angle;
};

}  // namespace

Term sine(Term x) {
    const Reduced reduced = reduce_angle(x);
    const Term r = reduced.angle.high;
    return flip_sign(choose(reduced.is_odd(), cosine_near_zero(r), sine_near_zero(r)),
                     sign_bit(x) ^ reduced.sign_from(1, 0));
}

Term cosine(Term x) {
    const Reduced reduced = reduce_angle(x);
    const Term r = reduced.angle.high;
    return flip_sign(choose(reduced.is_odd(), sine_near_zero(r), cosine_near_zero(r)),
                     reduced.sign_from(1, 1));
}

Term tangent(Term x) {
    const Reduced reduced = reduce_angle(x);
    const auto [r, r_low] = reduced.angle;
    const Term square = r * r;
    const Term near_zero = r + multiply_add(r * square, kTanFit(square), multiply_add(r_low, square, r_low));
    return flip_sign(choose(reduced.is_odd(), -1 / near_zero, near_zero), sign_bit(x));
}

Term arc_sine(Term x) {
    const NearerArc arc(x);
    return flip_sign(choose(arc.is_small, arc.angle, plus_quadrants(x.like(1), -arc.angle)), sign_bit(x));
}

Term arc_cosine(Term x) {
    const NearerArc arc(x);
    const Term angle = flip_sign(arc.angle, sign_bit(x));
    return plus_quadrants(choose(arc.is_small, 1, choose(x < 0, 2, x.like(0))),
                          choose(arc.is_small, -angle, angle));
}

Term arc_tangent(Term x) {
    const Term size = magnitude(x);
    const Term ratio = choose(size > 1, 1 / size, size);
    const Term angle = odd_series(kAtanFit, ratio, ratio * ratio);
    return flip_sign(choose(size > 1, plus_quadrants(x.like(1), -angle), angle), sign_bit(x));
}

Term arc_tangent2(Term y, Term x) {
    const Term up = magnitude(y);
    const Term along = magnitude(x);
    const Term is_steep = up > along;
    // Two zeros or two infinities have no quotient.
    const Term ratio = choose(is_equal(up, along), choose(is_equal(up, 0), up, 1),
                              choose(is_steep, along, up) / choose(is_steep, up, along));
    const Term angle = flip_sign(odd_series(kAtanFit, ratio, ratio * ratio), sign_bit(x));
    const Term count = choose(is_steep, 1, choose(differs(sign_bit(x), 0), 2, x.like(0)));
    return flip_sign(plus_quadrants(count, choose(is_steep, -angle, angle)), sign_bit(y));
}

}  // namespace libpar::expr
