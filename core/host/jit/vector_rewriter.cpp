#include "host/jit/vector_rewriter.h"

#include "expr/math_floats.h"
#include "host/jit/scalar_calls.h"
#include "par/cpp/detail/philox.hpp"

namespace libpar::host::jit {
namespace {

using expr::Node;
using expr::NodeId;
using expr::Op;
using expr::Term;

Term unsigned_lane(Term x) { return x.bits().converted(unsigned_type(lane_bytes(x.type()))); }

// The bits are summed in pairs, then in fours, and so on.
Term population(Term x) {
    x = x - (x >> 1 & 0x5555555555555555);
    x = (x & 0x3333333333333333) + (x >> 2 & 0x3333333333333333);
    x = (x + (x >> 4)) & 0x0f0f0f0f0f0f0f0f;
    for (int distance = 8; distance < x.width(); distance *= 2) x = x + (x >> distance);
    return (x & 0x7f).converted(PAR_I32);
}

Term leading_zeros(Term x) {
    Term smeared = unsigned_lane(x);
    for (int distance = 1; distance < x.width(); distance *= 2) smeared = smeared | smeared >> distance;
    return x.width() - population(smeared);
}

// With exactly a half, the float just below it would round up.
Term round_away(Term x) {
    const Term almost_half = x.with_bits(x.like(0.5).node().value - 1);
    return (x + flip_sign(almost_half, sign_bit(x))).apply(Op::kTrunc);
}

// Each word is in the low half of a lane, and the high half may have anything.
Term philox_block(Term key, Term low, Term high) {
    using Philox = par::detail::Philox;
    std::array words{low, low >> 32, high, high >> 32};
    std::array keys{key, key >> 32};
    for (int round = 0; round < Philox::kRounds; ++round) {
        const Term a = (words[0] & UINT32_MAX) * Philox::kMultipliers[0];
        const Term b = (words[2] & UINT32_MAX) * Philox::kMultipliers[1];
        words = {b >> 32 ^ words[1] ^ keys[0], b, a >> 32 ^ words[3] ^ keys[1], a};
        keys = {keys[0] + Philox::kKeySteps[0], keys[1] + Philox::kKeySteps[1]};
    }
    return words[1] << 32 | (words[0] & UINT32_MAX);
}

// If x is below 2^32, this gives a value that has it in its low half.
std::optional<Term> as_low_half(Term x) {
    const Node node = x.node();
    if (node.op == Op::kBitAnd && literal_bits(x.operand(1)) == UINT32_MAX) return x.operand(0);
    const bool is_small =
        literal_bits(x).value_or(UINT64_MAX) <= UINT32_MAX ||
        (node.op == Op::kShiftRight && node.type == PAR_U64 &&
         literal_bits(x.operand(1)).value_or(0) >= 32) ||
        (node.op == Op::kConvert && is_unsigned(x.operand(0).type()) && x.operand(0).width() <= 32);
    return is_small ? std::optional(x) : std::nullopt;
}

}  // namespace

NodeId VectorRewriter::add(Node node) {
    const auto is_uniform = [&](NodeId id) { return Term(*this, id).is_uniform(); };
    return (std::ranges::all_of(node.used_operands(), is_uniform) ? fold(node) : rewrite(node)).id();
}

Term VectorRewriter::fold(const Node& node) {
    std::array<uint64_t, 3> words{};
    for (size_t k = 0; k < node.operand_count; ++k) {
        const std::optional<uint64_t> bits = literal_bits({*this, node.operands[k]});
        if (!bits) return keep(node);
        words[k] = *bits;
    }
    if (node.operand_count == 0) return keep(node);
    const ScalarCall call = scalar_call(node, (*this)[node.used_operands().back()].type);
    return keep(expr::literal(node.type, call(words.data()) & all_ones(node.type)));
}

Term VectorRewriter::rewrite(const Node& node) {
    const Term a(*this, node.operands[0]);
    const Term b(*this, node.operands[1]);
    const bool has_floats = is_float(node.type);
    if (expr::is_comparison(node.op)) return truth_of(compare(node.op, a, b));
    switch (node.op) {
        case Op::kConvert: return convert(a, node.type);
        case Op::kNegate: return has_floats ? flip_sign(a, sign_bit(a.like(-1))) : 0 - a;
        case Op::kBitNot: return a ^ UINT64_MAX;
        case Op::kAbs:
            if (has_floats) return (a.bits() & all_ones(node.type) >> 1).as(node.type);
            return is_signed(node.type) ? extreme(Op::kMax, a, -a) : a;
        case Op::kMultiply: return has_floats || a.width() == 32 ? keep(node) : multiply(a, b);
        case Op::kDivide:
        case Op::kRemainder: return has_floats ? keep(node) : divide(node.op, a, b);
        case Op::kShiftLeft:
        case Op::kShiftRight: return shift(node.op, a, b & (a.width() - 1));
        case Op::kBitAnd:
        case Op::kBitOr:
        case Op::kBitXor: return bitwise(node.op, a, b);
        case Op::kSelect: return select(node);
        case Op::kMin:
        case Op::kMax: return extreme(node.op, a, b);
        case Op::kRound: return round_away(a);
        case Op::kPopcount: return population(unsigned_lane(a));
        case Op::kClz: return leading_zeros(a);
        case Op::kPhilox: return philox_block(a, b, {*this, node.operands[2]});
        default: return keep(node);
    }
}

Term VectorRewriter::truth_of(Term mask) {
    const Term narrow = mask.converted(PAR_I32);
    const Term truth = keep(Op::kBitAnd, PAR_I32, narrow, narrow.like(1));
    masks_.emplace(truth.id(), mask.id());
    return truth;
}

Term VectorRewriter::mask_of(Term condition, par_type lane_type) {
    const auto known = masks_.find(condition.id());
    const Term mask = known != masks_.end()    ? Term(*this, known->second)
                      : condition.is_uniform() ? -differs(condition, 0)
                                               : compare(Op::kNotEqual, condition, condition.like(0));
    return mask.converted(mask_type(lane_type));
}

// Of integers, AVX2 has only == and a signed <.
Term VectorRewriter::compare(Op op, Term a, Term b) {
    const par_type type = mask_type(a.type());
    if (has_avx512_ || is_float(a.type()) || op == Op::kEqual) return keep(op, type, a, b);
    if (op == Op::kNotEqual) return compare(Op::kEqual, a, b) ^ UINT64_MAX;
    if (op == Op::kLessOrEqual) return compare(Op::kLess, b, a) ^ UINT64_MAX;
    const auto in_signed_order = [&](Term x) {
        return is_signed(x.type()) ? x : (x ^ uint64_t{1} << (x.width() - 1)).converted(type);
    };
    return keep(op, type, in_signed_order(a), in_signed_order(b));
}

Term VectorRewriter::bitwise(Op op, Term a, Term b) {
    const auto is_truth = [&](Term x) {
        return masks_.contains(x.id()) || (x.is_uniform() && expr::is_comparison(x.node().op));
    };
    if (!is_truth(a) || !is_truth(b)) return keep(op, a.type(), a, b);
    const par_type type = (*this)[masks_.at((a.is_uniform() ? b : a).id())].type;
    return truth_of(keep(op, type, mask_of(a, type), mask_of(b, type)));
}

Term VectorRewriter::select(const Node& node) {
    const Term mask = mask_of({*this, node.operands[0]}, node.type);
    const auto [condition, a, b, unused] = node.operands;
    if (node.value == expr::kRarely)
        return keep({Op::kSelect, 3, node.type, {mask.id(), a, b}, expr::kRarely});
    return blend(mask, {*this, a}, {*this, b});
}

Term VectorRewriter::blend(Term mask, Term a, Term b) {
    const Node test = mask.node();
    if (test.op == Op::kBitXor && literal_bits(mask.operand(1)) == all_ones(test.type))
        return blend(mask.operand(0), b, a);
    if (test.op == Op::kLess && is_float(a.type())) {
        if (test.operands[0] == a.id() && test.operands[1] == b.id()) return keep(Op::kMin, a.type(), a, b);
        if (test.operands[0] == b.id() && test.operands[1] == a.id()) return keep(Op::kMax, a.type(), a, b);
    }
    if (!has_avx512_ && literal_bits(b) == 0 && !mask.is_uniform())
        return keep(Op::kBitAnd, a.type(), mask, a);
    return keep({Op::kSelect, 3, a.type(), {mask.id(), a.id(), b.id()}});
}

// As in expr::minimum, the bits of equal or unordered floats are ORed. A maximum ANDs their signs.
Term VectorRewriter::extreme(Op op, Term a, Term b) {
    if (!is_float(a.type())) {
        if (has_avx512_ || a.width() == 32) return keep(op, a.type(), a, b);
        return op == Op::kMin ? choose(a < b, a, b) : choose(a < b, b, a);
    }
    const Term one_way = keep(op, a.type(), a, b).bits();
    const Term other_way = keep(op, a.type(), b, a).bits();
    const Term either = one_way | other_way;
    return (op == Op::kMin ? either : either ^ sign_bit(one_way ^ other_way)).as(a.type());
}

// AVX2 multiplies only the low halves of 64-bit lanes.
Term VectorRewriter::multiply(Term a, Term b) {
    const std::optional<Term> small_a = as_low_half(a);
    const std::optional<Term> small_b = as_low_half(b);
    if (has_avx512_ && !(small_a && small_b)) return keep(Op::kMultiply, a.type(), a, b);
    const auto of_halves = [&](Term x, Term y) {
        if (x.is_uniform() && y.is_uniform()) return (x.bits() & UINT32_MAX) * (y.bits() & UINT32_MAX);
        return keep({Op::kMultiply, 2, PAR_U64, {x.id(), y.id()}, kOfLowHalves});
    };
    Term product = of_halves(small_a.value_or(a), small_b.value_or(b));
    std::optional<Term> crossed;
    if (!small_a) crossed = of_halves(a.bits() >> 32, small_b.value_or(b));
    if (!small_b) {
        const Term other = of_halves(small_a.value_or(a), b.bits() >> 32);
        crossed = crossed ? *crossed + other : other;
    }
    if (crossed) product = product + (*crossed << 32);
    return product.converted(a.type());
}

// AVX2 has no arithmetic shift of 64 bits, so a negative number is complemented round a logical one.
Term VectorRewriter::shift(Op op, Term a, Term count) {
    if (has_avx512_ || op == Op::kShiftLeft || a.type() != PAR_I64) return keep(op, a.type(), a, count);
    const Term sign = mask_of(a < 0, PAR_I64);
    return keep(op, PAR_U64, (a ^ sign).bits(), count).converted(PAR_I64) ^ sign;
}

}  // namespace libpar::host::jit
