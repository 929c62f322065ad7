#include "expr/arithmetic.h"

namespace libpar::expr {

NodeId Arithmetic::add(Node node) {
    const NodeId id = Builder::add(node);
    if (id < facts_.size()) return id;
    const auto is_checked = [&](NodeId operand) { return has_checked_read(operand); };
    facts_.push_back(
        {is_natural(node), node.op == Op::kChecked || std::ranges::any_of(node.used_operands(), is_checked)});
    return id;
}

// Whether a node is not negative, or is so only by an overflow, which the conversion to unsigned undoes.
bool Arithmetic::is_natural(const Node& node) const {
    using enum Op;
    const auto natural = [&](NodeId id) { return facts_[id].is_natural; };
    const auto is = [&](std::initializer_list<Op> ops) {
        return std::ranges::find(ops, node.op) != ops.end();
    };
    if (!is_signed(node.type)) return is_unsigned(node.type);
    if (node.op == kConvert)
        return natural(node.operands[0]) && size_of(type(node.operands[0])) < size_of(node.type);
    if (is({kBitAnd, kMax})) return std::ranges::any_of(node.used_operands(), natural);
    if (is({kAdd, kMultiply, kDivide, kRemainder, kShiftLeft, kShiftRight, kBitOr, kBitXor, kMin}))
        return std::ranges::all_of(node.used_operands(), natural);
    return is({kLiteral, kIndex, kCoordinate, kSize, kAbs, kPopcount, kClz}) || is_comparison(node.op);
}

NodeId Arithmetic::convert(NodeId value, par_type to) {
    return type(value) == to ? value : add({Op::kConvert, 1, to, {value}});
}

NodeId Arithmetic::reinterpret(NodeId value, par_type to) {
    return is_float(type(value)) == is_float(to) ? convert(value, to)
                                                 : add({Op::kReinterpret, 1, to, {value}});
}

par_type Arithmetic::common_type_of(const Node& node) const {
    par_type common = PAR_I32;
    for (const NodeId operand : node.used_operands()) common = common_type(common, type(operand));
    return common;
}

NodeId Arithmetic::computed_in(par_type result, Node node) {
    for (size_t k = 0; k < node.operand_count; ++k) node.operands[k] = convert(node.operands[k], result);
    node.type = result;
    return add(node);
}

// The type of a result that is one of two values. Unlike C's, it holds both a u32 and a negative number.
par_type Arithmetic::type_for_either(NodeId a, NodeId b) const {
    const par_type common = common_type(type(a), type(b));
    return common == PAR_U32 && (may_wrap(a, common) || may_wrap(b, common)) ? par_type{PAR_I64} : common;
}

NodeId Arithmetic::compare(Op op, NodeId a, NodeId b) {
    const par_type common = common_type(type(a), type(b));
    const NodeId converted = add({op, 2, PAR_I32, {convert(a, common), convert(b, common)}});
    if (!may_wrap(a, common) && !may_wrap(b, common)) return converted;
    const NodeId signed_one = may_wrap(a, common) ? a : b;
    const bool holds_if_negative = op == Op::kNotEqual || (op != Op::kEqual && signed_one == a);
    const NodeId is_negative = compare(Op::kLess, signed_one, zero(type(signed_one)));
    return select(is_negative, constant(PAR_I32, holds_if_negative ? 1 : 0), converted);
}

NodeId Arithmetic::is_inside(NodeId index, NodeId size) {
    const NodeId at = convert(index, PAR_U64);
    return compare(Op::kLess, at, convert(size, PAR_U64));
}

NodeId Arithmetic::truth(NodeId value) {
    return is_comparison((*this)[value].op) ? value : compare(Op::kNotEqual, value, zero(type(value)));
}

// Both operands of && and || are computed. Only a checked read can tell, and for that they are selects.
NodeId Arithmetic::both(NodeId a, NodeId b) {
    const NodeId first = truth(a);
    const NodeId second = truth(b);
    return has_checked_read(b) ? select(first, second, zero(PAR_I32))
                               : binary(Op::kBitAnd, PAR_I32, first, second);
}

NodeId Arithmetic::either(NodeId a, NodeId b) {
    const NodeId first = truth(a);
    const NodeId second = truth(b);
    return has_checked_read(b) ? select(first, constant(PAR_I32, 1), second)
                               : binary(Op::kBitOr, PAR_I32, first, second);
}

NodeId Arithmetic::select(NodeId condition, NodeId a, NodeId b) {
    const par_type common = type_for_either(a, b);
    if (type(condition) != PAR_I32) condition = truth(condition);
    return add({Op::kSelect, 3, common, {condition, convert(a, common), convert(b, common)}});
}

// Of a signed integer and a u64, the lesser fits an i64 and the greater a u64.
NodeId Arithmetic::extreme(Op op, NodeId a, NodeId b) {
    const par_type common = type_for_either(a, b);
    if (!may_wrap(a, common) && !may_wrap(b, common)) return binary(op, common, a, b);
    const NodeId is_ordered = compare(Op::kLess, a, b);
    if (op == Op::kMax) return select(is_ordered, b, a);
    return convert(select(is_ordered, a, b), PAR_I64);
}

NodeId Arithmetic::clamp(const Node& node) {
    const auto [value, low, high, unused] = node.operands;
    const par_type common = common_type_of(node);
    if (std::ranges::any_of(node.used_operands(), [&](NodeId id) { return may_wrap(id, common); }))
        return extreme(Op::kMin, extreme(Op::kMax, value, low), high);
    return binary(Op::kMin, common, binary(Op::kMax, common, value, low), high);
}

}  // namespace libpar::expr
