#include "expr/tree.h"

#include <utility>

namespace libpar::expr {
namespace {

// Keeps only those nodes, in that order.
void reorder(TypedTree& tree, std::span<const NodeId> order) {
    const std::vector<Node> nodes = std::exchange(tree.nodes, {});
    std::vector<NodeId> new_ids(nodes.size());
    for (const NodeId id : order) {
        new_ids[id] = static_cast<NodeId>(tree.nodes.size());
        tree.nodes.push_back(with_operands_from(nodes[id], new_ids));
    }
    for (NodeId& result : tree.results) result = new_ids[result];
}

// Marks the effects, and the end of each loop that has one.
std::vector<bool> mark_effects(std::span<const Node> nodes) {
    std::vector<bool> is_live;
    std::vector<size_t> effects_before_loop;
    size_t effects = 0;
    for (const Node& node : nodes) {
        effects += has_effect(node.op) ? 1 : 0;
        if (node.op == Op::kLoop) effects_before_loop.push_back(effects);
        is_live.push_back(node.op == Op::kRepeat ? effects != effects_before_loop.back()
                                                 : has_effect(node.op));
        if (node.op == Op::kRepeat) effects_before_loop.pop_back();
    }
    return is_live;
}

// Loop-invariant code motion. Nothing but an effect traps, so a node may be computed even for a loop of no
// iterations.
void hoist_invariants(TypedTree& tree) {
    // These are the nodes outside all loops, and then those of each loop that is open.
    std::vector<std::vector<NodeId>> levels(1);
    std::vector<size_t> level_of_users;
    for (NodeId id = 0; id < tree.nodes.size(); ++id) {
        const Node& node = tree.nodes[id];
        if (node.op == Op::kLoop) levels.emplace_back();
        size_t level = is_pinned(node.op) ? levels.size() - 1 : 0;
        for (size_t k = 0; !is_pinned(node.op) && k < node.operand_count; ++k)
            level = std::max(level, level_of_users[node.operands[k]]);
        levels[level].push_back(id);
        level_of_users.push_back(node.op == Op::kCarried ? level + 1 : level);
        if (node.op != Op::kRepeat) continue;
        levels[level - 1].insert(levels[level - 1].end(), levels[level].begin(), levels[level].end());
        levels.pop_back();
    }
    reorder(tree, levels[0]);
}

// There is no default, so a new operation does not compile until it is given a capability.
uint64_t capability_of(Op op) {
    using enum Op;
    // clang-format off
    switch (op) {
        case kExp: case kExp2: case kExpm1: case kLog: case kLog2: case kLog10: case kLog1p: case kSin: case kCos:
        case kTan: case kTanh: case kAsin: case kAcos: case kAtan: case kErf: case kPow: case kAtan2: case kHypot:
        case kFmod:
            return PAR_CAN_MATH_FUNCTIONS;
        case kStore: case kAtomicAdd: case kAtomicMin: case kAtomicMax: case kAtomicAnd: case kAtomicOr:
        case kExchange: case kCompareExchange: case kLoad: case kCheck:
            return PAR_CAN_FORALL;
        // The rest print as plain C, with no macro that a plugin could lack.
        case kLiteral: case kParameter: case kIndex: case kConvert: case kCoordinate: case kZeroOutside:
        case kReinterpret: case kSize: case kChecked: case kPhilox: case kUniform: case kValueOr:
        case kCarried: case kLoop: case kNext: case kRepeat: case kResult: case kLoopBound: case kAssign:
        case kCheckedRead: case kLowerBound: case kUpperBound:
        case kNegate: case kBitNot: case kAdd: case kSubtract: case kMultiply: case kDivide: case kRemainder:
        case kShiftLeft: case kShiftRight: case kBitAnd: case kBitOr: case kBitXor: case kLess: case kEqual:
        case kLessOrEqual: case kNotEqual: case kSelect: case kAbs: case kMin: case kMax: case kFma: case kSqrt:
        case kFloor: case kCeil: case kTrunc: case kRound: case kPopcount: case kClz: case kPlus: case kNot:
        case kAnd: case kOr: case kGreater: case kGreaterOrEqual: case kClamp: case kIsNan: case kExtent:
        case kDimensionIndex: case kIndexedRead: case kShapedRead: case kIsInf: case kRint:
        case kCopySign: break;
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
    if (node.op == Op::kIndexedRead || node.op == Op::kCoordinate || is_pinned(node.op))
        return Variation::kArbitrary;
    const auto is_uniform = [&](NodeId id) { return nodes[id].variation == Variation::kUniform; };
    if (std::ranges::all_of(node.used_operands(), is_uniform)) return Variation::kUniform;
    const auto [a, b, c, d] = node.operands;
    if ((node.op == Op::kAdd || node.op == Op::kSubtract) && is_uniform(b)) return nodes[a].variation;
    return node.op == Op::kAdd && is_uniform(a) ? nodes[b].variation : Variation::kArbitrary;
}

std::vector<std::optional<NodeId>> rare_conditions(std::span<const Node> nodes,
                                                   std::span<const NodeId> results,
                                                   std::span<const NodeId> order) {
    std::vector<std::optional<NodeId>> conditions(nodes.size());
    std::vector<bool> has_user(nodes.size());
    std::vector<bool> is_passed(nodes.size());
    const auto is_uniform = [&](NodeId id) { return nodes[id].variation == Variation::kUniform; };
    for (const NodeId result : results) has_user[result] = true;
    for (size_t position = nodes.size(); position-- > 0;) {
        const NodeId id = order.empty() ? static_cast<NodeId>(position) : order[position];
        const Node& node = nodes[id];
        is_passed[id] = true;
        if (conditions[id] && (is_passed[*conditions[id]] || is_pinned(node.op) || is_uniform(id) ||
                               is_uniform(*conditions[id])))
            conditions[id].reset();
        for (size_t k = 0; k < node.operand_count; ++k) {
            const NodeId used = node.operands[k];
            const bool is_rare = node.op == Op::kSelect && node.value == kRarely && k == 1 && !conditions[id];
            const std::optional<NodeId> when = is_rare ? node.operands[0] : conditions[id];
            conditions[used] = !has_user[used] || conditions[used] == when ? when : std::nullopt;
            has_user[used] = true;
        }
    }
    return conditions;
}

void eliminate_dead_code(TypedTree& tree) {
    std::vector<bool> is_live = mark_effects(tree.nodes);
    for (const NodeId result : tree.results) is_live[result] = true;
    std::vector<NodeId> live;
    for (auto id = static_cast<NodeId>(tree.nodes.size()); id-- > 0;) {
        if (!is_live[id]) continue;
        live.push_back(id);
        for (const NodeId operand : tree.nodes[id].used_operands()) is_live[operand] = true;
    }
    std::ranges::reverse(live);
    reorder(tree, live);
}

void finish(TypedTree& tree) {
    eliminate_dead_code(tree);
    if (tree.has(Op::kLoop)) hoist_invariants(tree);
    // Even a read that is dead code changes the printed function's parameters.
    for (const uint8_t reads : tree.input_reads)
        tree.needs |= (reads & PAR_READ_BY_INDEX) != 0 ? PAR_CAN_INDEXED_READS : 0;
    for (const par_type each : tree.parameters) record_requirements(tree, each, Op::kParameter);
    for (const Node& node : tree.nodes) record_requirements(tree, node.type, node.op);
}

}  // namespace libpar::expr
