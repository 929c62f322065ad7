// A builder that rewrites each operation in those that vectors have instructions for.
#pragma once

#include <map>

#include "expr/term.h"

namespace libpar::host::jit {

// This Node::value of a kMultiply of 64 bits says that it uses only the low halves of its operands.
inline constexpr uint64_t kOfLowHalves = 1;

// A uniform node is left as it is, or becomes a literal. The others then have these meanings:
// - A lane has at least 32 bits, and holds a narrower integer extended.
// - A comparison gives a mask of its operands' width, which is what a select takes.
// - kMin of floats is a < b ? a : b, and kMax is a > b ? a : b.
// - A shift's count is in range, and so is a float that is converted to an integer.
// - An integer kDivide remains only as the rare operand of a select. It has no instruction.
class VectorRewriter final : public expr::Builder {
public:
    using Term = expr::Term;

    explicit VectorRewriter(bool has_avx512) : has_avx512_(has_avx512) {}

    expr::NodeId add(expr::Node node) override;
    // This rewrites nothing.
    Term keep(const expr::Node& node) { return {*this, Builder::add(node)}; }

    // Gives a mask for lanes of that type, from an i32 that is 0 or not.
    Term mask_of(Term condition, par_type lane_type);
    Term blend(Term mask, Term a, Term b);

private:
    Term keep(expr::Op op, par_type type, Term a, Term b) { return keep({op, 2, type, {a.id(), b.id()}}); }
    Term retyped(Term x, par_type to) { return keep({expr::Op::kReinterpret, 1, to, {x.id()}}); }

    Term fold(const expr::Node& node);
    Term rewrite(const expr::Node& node);
    Term truth_of(Term mask);
    Term compare(expr::Op op, Term a, Term b);
    Term bitwise(expr::Op op, Term a, Term b);
    Term select(const expr::Node& node);
    Term extreme(expr::Op op, Term a, Term b);
    Term multiply(Term a, Term b);
    Term shift(expr::Op op, Term a, Term count);

    Term convert(Term x, par_type to);
    Term convert_integer(Term x, par_type to);
    Term to_float(Term x, par_type to);
    Term to_integer(Term x, par_type to);
    Term truncate(Term x, par_type to);
    Term divide(expr::Op op, Term a, Term b);
    Term unsigned_quotient(Term a, Term b);

    bool has_avx512_;
    std::map<expr::NodeId, expr::NodeId> masks_;  // This has the mask of each value that is only 0 or 1.
};

inline size_t lane_bytes(par_type type) { return std::max(size_of(type), sizeof(uint32_t)); }
inline par_type mask_type(par_type lane_type) {
    return number_type(NumberKind::kSigned, lane_bytes(lane_type));
}

inline std::optional<uint64_t> literal_bits(expr::Term x) {
    return x.node().op == expr::Op::kLiteral ? std::optional(x.node().value) : std::nullopt;
}

}  // namespace libpar::host::jit
