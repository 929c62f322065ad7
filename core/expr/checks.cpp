#include "expr/checks.h"

#include <ranges>

#include "expr/builder.h"

namespace libpar::expr {
namespace {

// Conditions are nodes of the new tree, and are 0 or not. All other ids are the old tree's.
class CheckPlacer {
public:
    explicit CheckPlacer(TypedTree& tree)
        : tree_(tree), always_(new_.add(literal(PAR_I32, 1))), checked_under_(tree.nodes.size()) {}

    void run() {
        for (const Node& node : tree_.nodes) {
            check_operands(node);
            const auto leads_to_read = [&](NodeId id) -> bool { return leads_to_read_[id]; };
            leads_to_read_.push_back(
                node.op == Op::kChecked ||
                (!is_sink(node.op) && std::ranges::any_of(node.used_operands(), leads_to_read)));
            ids_.push_back(node.op == Op::kChecked ? ids_[node.operands[0]]
                                                   : new_.add(with_operands_from(node, ids_)));
            if (node.op == Op::kLoop) enter_loop(tree_.nodes[node.operands[0]]);
            if (node.op == Op::kRepeat) forget_checks_of_loop();
        }
        check_uses(tree_.results, always_);
        for (NodeId& result : tree_.results) result = ids_[result];
        tree_.nodes = new_.take();
    }

private:
    static bool is_sink(Op op) { return is_pinned(op) && op != Op::kLoad; }

    void check_operands(const Node& node) {
        if (!is_sink(node.op)) return;
        if (!has_effect(node.op) && node.op != Op::kCarried) return check_uses(node.used_operands(), always_);
        const NodeId guard = node.operands[node.op == Op::kCarried ? 1 : 0];
        check_uses({&guard, 1}, always_);
        if (!is_never(guard)) check_uses(node.used_operands(), ids_[guard]);
    }

    bool is_never(NodeId condition) const { return tree_.nodes[condition] == literal(PAR_I32, 0); }

    // In x[index[k]], the inner read is checked first.
    void check_uses(std::span<const NodeId> values, NodeId condition) {
        const std::vector<Node> checks = checks_for(values, condition);
        for (const Node& check : checks | std::views::reverse) new_.add(check);
    }

    // Walks back from the values to the reads, gathering the condition under which each node is used.
    std::vector<Node> checks_for(std::span<const NodeId> values, NodeId condition) {
        for (const NodeId value : values) note_use(value, condition);
        std::vector<Node> checks;
        while (!uses_.empty()) {
            const auto [id, when] = *uses_.begin();
            uses_.erase(uses_.begin());
            if (checked_under_[id] == when) continue;
            checked_under_[id] = when;
            if (!checked_in_loop_.empty()) checked_in_loop_.back().push_back(id);
            if (++visits_ > kMostNodes)
                fail(PAR_ERROR_EXPRESSION, "its checked reads are used under too many different conditions");
            const Node& node = tree_.nodes[id];
            const auto [a, b, c, d] = node.operands;
            if (node.op == Op::kChecked)
                checks.push_back({Op::kCheck, 3, PAR_I32, {when, ids_[b], ids_[c]}, node.value});
            for (size_t k = 0; k < node.operand_count; ++k) {
                const bool is_chosen = node.op == Op::kSelect && k != 0 && leads_to_read_[node.operands[k]];
                note_use(node.operands[k], is_chosen ? also(when, ids_[a], k == 1) : when);
            }
        }
        return checks;
    }

    void note_use(NodeId id, NodeId when) {
        if (!leads_to_read_[id] || checked_under_[id] == always_) return;
        const auto [known, is_new] = uses_.emplace(id, when);
        if (is_new || known->second == when || known->second == always_) return;
        known->second = when == always_ ? when : new_.add({Op::kBitOr, 2, PAR_I32, {known->second, when}});
    }

    // Gives the condition that `when` holds, and that `choice` is true or else false.
    NodeId also(NodeId when, NodeId choice, bool is_true) {
        const NodeId never = new_.add(literal(PAR_I32, 0));
        return new_.add({Op::kSelect, 3, PAR_I32, {choice, is_true ? when : never, is_true ? never : when}});
    }

    // Under an `if`, the condition is `guard && first < end`. An element in the loop has checked those
    // bounds.
    void enter_loop(const Node& condition) {
        checked_in_loop_.emplace_back();
        if (condition.op == Op::kSelect && is_never(condition.operands[2]))
            checks_for({&condition.operands[1], 1}, always_);
    }

    // The loop may have had no iterations.
    void forget_checks_of_loop() {
        for (const NodeId id : checked_in_loop_.back()) checked_under_[id].reset();
        checked_in_loop_.pop_back();
    }

    TypedTree& tree_;
    Builder new_;
    NodeId always_;
    std::vector<NodeId> ids_;
    std::vector<bool> leads_to_read_;
    std::vector<std::optional<NodeId>> checked_under_;
    std::vector<std::vector<NodeId>> checked_in_loop_;
    std::map<NodeId, NodeId, std::greater<>> uses_;  // A node comes up after all of its users.
    size_t visits_ = 0;
};

}  // namespace

void place_checks(TypedTree& tree) {
    // A loop whose results are not needed uses nothing.
    eliminate_dead_code(tree);
    CheckPlacer(tree).run();
    tree.is_kernel = true;
}

TypedTree checks_of(TypedTree map) {
    place_checks(map);
    map.results.clear();
    finish(map);
    return map;
}

}  // namespace libpar::expr
