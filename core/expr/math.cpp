#include "expr/math.h"

namespace libpar::expr {
namespace {

// A power of two brings the squares into range.
Term hypotenuse(Term x, Term y) {
    const Term larger = at_least(magnitude(x), magnitude(y));
    const double far = power_of_two(exponent_bias(x) * 4 / 10);
    const double step = power_of_two(exponent_bias(x) * 7 / 10);
    const auto scale = [&](double if_large) {
        return choose(larger > far, if_large, choose(larger < 1 / far, 1 / if_large, x.like(1)));
    };
    const Term a = x * scale(1 / step);
    const Term b = y * scale(1 / step);
    return choose(is_infinite(x) | is_infinite(y), kInfinity,
                  multiply_add(a, a, b * b).apply(Op::kSqrt) * scale(step));
}

// A positive float is significand * 2^exponent times the least denormal.
struct Decomposed {
    explicit Decomposed(Term x)
        : exponent(at_least(x.bits() >> fraction_bits(x), 1) - 1),
          significand((x.bits() - (exponent << fraction_bits(x))).converted(PAR_U64)) {}

    Term exponent;
    Term significand;
};

// The remainder of the significands is found by modular exponentiation, which needs no loop.
Term remainder_of_huge_quotient(Term a, Term b) {
    const Decomposed dividend(a);
    const Decomposed divisor(b);
    const Term modulus = divisor.significand;
    const auto times = [&](Term u, Term v) {
        if (a.type() == PAR_F32) return u * v % modulus;
        // The estimate is less than 16 from the quotient, so the difference does not wrap.
        const Term estimate = u.converted(PAR_F64) * v.converted(PAR_F64) / modulus.converted(PAR_F64);
        return (u * v - (estimate.converted(PAR_U64) - 16) * modulus) % modulus;
    };
    const Term distance = (dividend.exponent - divisor.exponent).converted(PAR_U64);
    Term factor = modulus.like(1);
    for (int bit = a.width() - fraction_bits(a) - 1; bit-- > 0;)
        factor = times(factor, factor) << (distance >> bit & 1);
    const Term ulp = (b.bits() + 1).as(b.type()) - b;
    return choose(is_equal(b, 0) | is_infinite(a), kNan,
                  times(factor, dividend.significand % modulus).converted(a.type()) * ulp);
}

// A quotient with all its integer bits is at most 1 too large, and the remainder is then exact.
Term float_remainder(Term x, Term y) {
    const Term a = magnitude(x);
    const Term b = magnitude(y);
    const Term quotient = (a / b).apply(Op::kTrunc);
    const Term left = multiply_add(-quotient, b, a);
    const Term usual = choose(a < b, a, choose(left < 0, left + b, left));
    const Term is_huge = quotient >= integer_base(x);
    return flip_sign(choose_rarely(is_huge, remainder_of_huge_quotient(a, b), usual), sign_bit(x));
}

Term call(Op op, Term x, Term y) {
    switch (op) {
        case Op::kExp: return exponential(x);
        case Op::kExp2: return exponential2(x);
        case Op::kExpm1: return exponential_minus_one(x);
        case Op::kLog: return logarithm(x);
        case Op::kLog2: return logarithm2(x);
        case Op::kLog10: return logarithm10(x);
        case Op::kLog1p: return logarithm_of_one_plus(x);
        case Op::kSin: return sine(x);
        case Op::kCos: return cosine(x);
        case Op::kTan: return tangent(x);
        case Op::kTanh: return hyperbolic_tangent(x);
        case Op::kAsin: return arc_sine(x);
        case Op::kAcos: return arc_cosine(x);
        case Op::kAtan: return arc_tangent(x);
        case Op::kErf: return error_function(x);
        case Op::kPow: return power(x, y);
        case Op::kAtan2: return arc_tangent2(x, y);
        case Op::kHypot: return hypotenuse(x, y);
        case Op::kFmod: return float_remainder(x, y);
        default: fail(PAR_ERROR_INTERNAL, "an operation is not a mathematical function");
    }
}

}  // namespace

TypedTree expand_math(const TypedTree& tree) {
    if (static_cast<size_t>(std::ranges::count_if(tree.nodes, is_math_function, &Node::op)) >
        kMostMathFunctions)
        fail(PAR_ERROR_EXPRESSION, "an expression may call exp, sin and the like at most ",
             kMostMathFunctions, " times; a loop can call them more often");
    Builder nodes;
    std::vector<NodeId> ids;
    for (const Node& original : tree.nodes) {
        const Node node = with_operands_from(original, ids);
        ids.push_back(
            is_math_function(node.op)
                ? call(node.op, {nodes, node.operands[0]}, {nodes, node.used_operands().back()}).id()
                : nodes.add(node));
    }
    TypedTree expanded = tree;
    expanded.nodes = nodes.take();
    for (NodeId& result : expanded.results) result = ids[result];
    finish(expanded);
    return expanded;
}

}  // namespace libpar::expr
