// Conversions and integer divisions, of which vectors have few or none.
#include "expr/math_floats.h"
#include "host/jit/vector_rewriter.h"

namespace libpar::host::jit {

using expr::Op;
using expr::power_of_two;
using expr::Term;

Term VectorRewriter::convert(Term x, par_type to) {
    const par_type from = x.type();
    if (x.node().op == Op::kConvert && is_integer(from) && is_integer(x.operand(0).type())) {
        const Term inner = x.operand(0);
        const bool has_same_value =
            inner.width() < x.width() && (is_signed(from) || is_unsigned(inner.type()));
        const bool has_same_low_bits =
            is_integer(to) && size_of(to) <= size_of(from) && inner.width() <= x.width();
        if (has_same_value || has_same_low_bits) return inner.converted(to);
    }
    if (is_float(from)) return is_float(to) ? keep({Op::kConvert, 1, to, {x.id()}}) : to_integer(x, to);
    return is_float(to) ? to_float(x.width() < 32 ? retyped(x, PAR_I32) : x, to) : convert_integer(x, to);
}

Term VectorRewriter::convert_integer(Term x, par_type to) {
    if (size_of(to) >= sizeof(uint32_t)) return keep({Op::kConvert, 1, to, {x.id()}});
    const Term lane = x.converted(PAR_I32);
    const size_t spare_bits = 32 - 8 * size_of(to);
    return retyped(is_signed(to) ? lane << spare_bits >> spare_bits : lane & all_ones(to), to);
}

// AVX2 converts only i32. The halves of another integer are each exact, so one multiply-add rounds their sum.
Term VectorRewriter::to_float(Term x, par_type to) {
    if (has_avx512_ || x.type() == PAR_I32) return keep({Op::kConvert, 1, to, {x.id()}});
    const Term wide = x.add(expr::literal(PAR_F64, 0));
    const auto exactly = [&](Term half, double offset) {
        return above_base(half, wide) - (integer_base(wide) + offset);
    };
    if (x.type() == PAR_U32) {
        const auto as_f32 = [](Term half) { return half.converted(PAR_I32).converted(PAR_F32); };
        return to == PAR_F64 ? exactly(x, 0) : multiply_add(as_f32(x >> 16), 0x1p16, as_f32(x & 0xffff));
    }
    Term bits = x.bits();
    if (to == PAR_F32) {
        // The bits that an f64 would drop become one sticky bit, so that two roundings give what one would.
        const Term is_long = (is_signed(x.type()) ? magnitude(x).bits() : bits) >= uint64_t{1} << 53;
        bits = choose(is_long, (bits | ((bits & 0x7ff) + 0x7ff)) & ~uint64_t{0x7ff}, bits);
    }
    const Term high = is_signed(x.type()) ? exactly(bits >> 32 ^ 1U << 31, 0x1p31) : exactly(bits >> 32, 0);
    return multiply_add(high, 0x1p32, exactly(bits & UINT32_MAX, 0)).converted(to);
}

// A float is clamped as a float if its format holds the highest integer.
Term VectorRewriter::to_integer(Term x, par_type to) {
    const double past_highest = power_of_two(static_cast<int>(8 * size_of(to)) - (is_signed(to) ? 1 : 0));
    const double lowest = is_signed(to) ? -past_highest : 0;
    const bool is_narrow = size_of(to) < sizeof(uint32_t);
    const par_type lane = is_narrow ? par_type{PAR_I32} : to;
    const Term number = is_signed(to) ? choose(is_equal(x, x), x, 0) : x;
    const Term not_low = choose(number > lowest, number, lowest);
    const Term value = past_highest <= integer_base(x)
                           ? truncate(at_most(not_low, past_highest - 1), lane)
                           : choose(x >= past_highest, highest_integer(to), truncate(not_low, lane));
    return is_narrow ? retyped(value, to) : value;
}

// The float is in the range of the type, which has 32 or 64 bits.
Term VectorRewriter::truncate(Term x, par_type to) {
    if (x.is_uniform()) return x.converted(to);
    if (has_avx512_ || to == PAR_I32) return keep({Op::kConvert, 1, to, {x.id()}});
    if (to == PAR_U32) {
        const Term is_large = x >= 0x1p31;
        const Term low_bits = truncate(choose(is_large, x - 0x1p31, x), PAR_I32).bits();
        return low_bits | choose(is_large, low_bits.like(1U << 31), 0);
    }
    const Term whole = x.converted(PAR_F64).apply(Op::kTrunc);
    const Term high = (whole * 0x1p-32).apply(Op::kFloor);
    const Term low = multiply_add(high, -0x1p32, whole) + integer_base(whole);
    return ((high + rounding_shift(whole)).bits() << 32 | (low.bits() & UINT32_MAX)).converted(to);
}

Term VectorRewriter::divide(Op op, Term a, Term b) {
    const auto with_sign = [&](Term size, Term of) {
        const Term sign = mask_of(of < 0, of.type());
        return (size.converted(of.type()) ^ sign) - sign;
    };
    const Term dividend = magnitude(a).bits();
    const Term divisor = magnitude(b).bits();
    const Term quotient = unsigned_quotient(dividend, divisor);
    Term result = op == Op::kDivide ? quotient : dividend - quotient * divisor;
    if (op == Op::kRemainder && std::has_single_bit(literal_bits(divisor).value_or(0)))
        result = dividend & (divisor - 1);
    const bool is_positive = literal_bits(b).value_or(0) - 1 < highest_integer(b.type());
    if (is_signed(a.type())) result = with_sign(result, op == Op::kDivide && !is_positive ? a ^ b : a);
    return is_positive ? result : choose(differs(b, 0), result, 0);
}

// It may give anything for a divisor of 0.
Term VectorRewriter::unsigned_quotient(Term a, Term b) {
    if (const uint64_t known = literal_bits(b).value_or(0); std::has_single_bit(known))
        return a >> std::countr_zero(known);
    if (b.is_uniform()) {
        // This is Barrett's reduction, whose estimate is at most 1 too small.
        const Term estimate = high_product(a, b.with_bits(UINT64_MAX) / b);
        return estimate - mask_of(a - estimate * b >= b, a.type()).bits();
    }
    // Of integers below 2^53, the rounded quotient never reaches the next integer.
    const Term by_floats = truncate(a.converted(PAR_F64) / b.converted(PAR_F64), a.type());
    if (a.width() == 32) return by_floats;
    const Term is_long = a >= uint64_t{1} << 53;
    return choose_rarely(is_long, keep(Op::kDivide, a.type(), a, b), by_floats);
}

}  // namespace libpar::host::jit
