#include "expr/tree.h"

#include <utility>

namespace libpar::expr {
namespace {

void eliminate_dead_code(TypedTree& tree) {
    std::vector<bool> is_live(tree.nodes.size());
    for (const NodeId result : tree.results) is_live[result] = true;
    for (size_t id = tree.nodes.size(); id-- > 0;) {
        if (!is_live[id]) continue;
        for (const NodeId operand : tree.nodes[id].used_operands()) is_live[operand] = true;
    }
    std::vector<NodeId> new_ids;
    for (Node node : std::exchange(tree.nodes, {})) {
        for (size_t k = 0; k < node.operand_count; ++k) node.operands[k] = new_ids[node.operands[k]];
        new_ids.push_back(static_cast<NodeId>(tree.nodes.size()));
        if (is_live[new_ids.size() - 1]) tree.nodes.push_back(node);
    }
    for (NodeId& result : tree.results) result = new_ids[result];
}

// There is no default, so a new operation does not compile until it is given a capability.
uint64_t capability_of(Op op) {
    using enum Op;
    // clang-format off
    switch (op) {
        case kExp: case kLog: case kLog2: case kPow: case kSin: case kCos: case kTan: case kTanh: case kAtan2:
            return PAR_CAN_MATH_FUNCTIONS;
        case kLiteral: case kParameter: case kIndex: case kConvert: case kCoordinate: case kZeroOutside:
        case kReinterpret:
        case kNegate: case kBitNot: case kAdd: case kSubtract: case kMultiply: case kDivide: case kRemainder:
        case kShiftLeft: case kShiftRight: case kBitAnd: case kBitOr: case kBitXor: case kLess: case kEqual:
        case kLessOrEqual: case kNotEqual: case kSelect: case kAbs: case kMin: case kMax: case kFma: case kSqrt:
        case kFloor: case kCeil: case kTrunc: case kRound: case kPopcount: case kClz: case kPlus: case kNot:
        case kAnd: case kOr: case kGreater: case kGreaterOrEqual: case kClamp: case kIsNan: case kExtent:
        case kDimensionIndex: case kIndexedRead: case kShapedRead: break;
    }
    // clang-format on
    return 0;
}

void record_requirements(TypedTree& tree, par_type type, Op op) {
    const NumberType& number = kNumberTypes[type];
    tree.uses |= number.uses | (op == Op::kDivide || op == Op::kSqrt ? number.division_uses : 0);
    tree.needs |= number.capability | capability_of(op);
}

}  // namespace

Variation variation_of(const Node& node, std::span<const Node> nodes) {
    if (node.op == Op::kParameter) return node.variation;
    if (node.op == Op::kIndex) return Variation::kConsecutive;
    if (node.op == Op::kIndexedRead || node.op == Op::kCoordinate) return Variation::kArbitrary;
    const auto is_uniform = [&](NodeId id) { return nodes[id].variation == Variation::kUniform; };
    if (std::ranges::all_of(node.used_operands(), is_uniform)) return Variation::kUniform;
    const auto [a, b, unused] = node.operands;
    if ((node.op == Op::kAdd || node.op == Op::kSubtract) && is_uniform(b)) return nodes[a].variation;
    return node.op == Op::kAdd && is_uniform(a) ? nodes[b].variation : Variation::kArbitrary;
}

void finish(TypedTree& tree) {
    eliminate_dead_code(tree);
    // Even a read that is dead code changes the printed function's parameters.
    for (const uint8_t reads : tree.input_reads)
        tree.needs |= (reads & PAR_READ_BY_INDEX) != 0 ? PAR_CAN_INDEXED_READS : 0;
    for (const par_type each : tree.parameters) record_requirements(tree, each, Op::kParameter);
    for (const Node& node : tree.nodes) record_requirements(tree, node.type, node.op);
}

}  // namespace libpar::expr
