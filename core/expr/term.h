// Lets the core write a typed tree as C++ arithmetic. Nothing is promoted: the operands have one type, which
// a plain number takes from the term beside it.
#pragma once

#include <bit>

#include "expr/builder.h"

namespace libpar::expr {

class Term {
public:
    Term(Builder& nodes, NodeId id) : nodes_(&nodes), id_(id) {}

    NodeId id() const { return id_; }
    const Node& node() const { return (*nodes_)[id_]; }
    par_type type() const { return node().type; }
    int width() const { return static_cast<int>(8 * size_of(type())); }
    bool is_uniform() const { return node().variation == Variation::kUniform; }
    Term operand(size_t k) const { return {*nodes_, node().operands[k]}; }

    Term add(const Node& node) const { return {*nodes_, nodes_->add(node)}; }
    Term apply(Op op) const { return add({op, 1, type(), {id_}}); }
    Term converted(par_type to) const { return to == type() ? *this : add({Op::kConvert, 1, to, {id_}}); }
    // The type has this one's size.
    Term as(par_type to) const {
        return is_float(to) == is_float(type()) ? converted(to) : add({Op::kReinterpret, 1, to, {id_}});
    }
    Term bits() const { return as(unsigned_type(size_of(type()))); }

    Term with_bits(uint64_t bits) const { return add(literal(type(), bits & all_ones(type()))); }
    static Term like(Term other) { return other; }
    template <class Number>
    Term like(Number number) const {
        if (type() == PAR_F32) return with_bits(std::bit_cast<uint32_t>(static_cast<float>(number)));
        return with_bits(type() == PAR_F64 ? std::bit_cast<uint64_t>(static_cast<double>(number))
                                           : static_cast<uint64_t>(number));
    }

private:
    Builder* nodes_;
    NodeId id_;
};

template <class A, class B>
concept EitherIsTerm = std::is_same_v<A, Term> || std::is_same_v<B, Term>;

template <class A, EitherIsTerm<A> B>
std::array<Term, 2> as_terms(A a, B b) {
    if constexpr (std::is_same_v<A, Term>) {
        return {a, a.like(b)};
    } else {
        return {b.like(a), b};
    }
}

template <class A, class B>
Term combine(Op op, A a, B b) {
    const auto [left, right] = as_terms(a, b);
    return left.add({op, 2, is_comparison(op) ? par_type{PAR_I32} : left.type(), {left.id(), right.id()}});
}

// clang-format off
template <class A, EitherIsTerm<A> B> Term operator+(A a, B b) { return combine(Op::kAdd, a, b); }
template <class A, EitherIsTerm<A> B> Term operator-(A a, B b) { return combine(Op::kSubtract, a, b); }
template <class A, EitherIsTerm<A> B> Term operator*(A a, B b) { return combine(Op::kMultiply, a, b); }
template <class A, EitherIsTerm<A> B> Term operator/(A a, B b) { return combine(Op::kDivide, a, b); }
template <class A, EitherIsTerm<A> B> Term operator%(A a, B b) { return combine(Op::kRemainder, a, b); }
template <class A, EitherIsTerm<A> B> Term operator&(A a, B b) { return combine(Op::kBitAnd, a, b); }
template <class A, EitherIsTerm<A> B> Term operator|(A a, B b) { return combine(Op::kBitOr, a, b); }
template <class A, EitherIsTerm<A> B> Term operator^(A a, B b) { return combine(Op::kBitXor, a, b); }
template <class B> Term operator<<(Term a, B b) { return combine(Op::kShiftLeft, a, b); }
template <class B> Term operator>>(Term a, B b) { return combine(Op::kShiftRight, a, b); }
template <class B> Term operator<(Term a, B b) { return combine(Op::kLess, a, b); }
template <class B> Term operator>(Term a, B b) { return combine(Op::kLess, b, a); }
template <class B> Term operator<=(Term a, B b) { return combine(Op::kLessOrEqual, a, b); }
template <class B> Term operator>=(Term a, B b) { return combine(Op::kLessOrEqual, b, a); }
template <class B> Term is_equal(Term a, B b) { return combine(Op::kEqual, a, b); }
template <class B> Term differs(Term a, B b) { return combine(Op::kNotEqual, a, b); }
// clang-format on

inline Term operator-(Term a) { return a.apply(Op::kNegate); }
inline Term magnitude(Term a) { return a.apply(Op::kAbs); }

template <class B, class C>
Term multiply_add(Term a, B b, C c) {
    return a.add({Op::kFma, 3, a.type(), {a.id(), a.like(b).id(), a.like(c).id()}});
}

template <class A, class B>
Term choose(Term condition, A a, B b) {
    const auto [first, second] = as_terms(a, b);
    return condition.add({Op::kSelect, 3, first.type(), {condition.id(), first.id(), second.id()}});
}

// An engine may skip what only `rare` needs, if that was made after the condition.
inline Term choose_rarely(Term condition, Term rare, Term usual) {
    return condition.add({Op::kSelect, 3, usual.type(), {condition.id(), rare.id(), usual.id()}, kRarely});
}

// Unlike kMin and kMax, these are one instruction. They keep a NaN in x.
template <class Limit>
Term at_most(Term x, Limit limit) {
    return choose(x > limit, limit, x);
}

template <class Limit>
Term at_least(Term x, Limit limit) {
    return choose(x < limit, limit, x);
}

inline Term sign_bit(Term x) { return x.bits() & uint64_t{1} << (x.width() - 1); }
// `sign` has no bit but the highest.
inline Term flip_sign(Term x, Term sign) { return (x.bits() ^ sign).as(x.type()); }
inline Term with_sign_of(Term x, Term other) { return flip_sign(magnitude(x), sign_bit(other)); }

// The upper half of the double-width product of two unsigned integers.
inline Term high_product(Term a, Term b) {
    if (a.type() == PAR_U32) return ((a.converted(PAR_U64) * b.converted(PAR_U64)) >> 32).converted(PAR_U32);
    const auto low = [](Term x) { return x & UINT32_MAX; };
    const Term first = (a >> 32) * low(b) + ((low(a) * low(b)) >> 32);
    const Term second = low(a) * (b >> 32) + low(first);
    return (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32);
}

}  // namespace libpar::expr
