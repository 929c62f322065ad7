// Elements change lanes inside a loop, so each value that its body takes from outside must move with them.
#include <map>
#include <set>

#include "host/eval/program.h"

namespace libpar::host {
namespace {

using expr::Node;
using expr::NodeId;
using expr::Op;
using expr::Variation;

// The nodes that go before a loop are known only at its end, so their order is kept apart from their ids.
class LoopIsolator {
public:
    explicit LoopIsolator(const expr::TypedTree& tree) : tree_(tree), ids_(tree.nodes.size()) {
        for (NodeId id = 0; id < tree.nodes.size(); ++id) {
            if (tree.nodes[id].op == Op::kResult) results_.emplace(tree.nodes[id].operands[0], id);
        }
    }

    Schedule run() && {
        for (NodeId id = 0; id < tree_.nodes.size(); ++id) {
            const Node& node = tree_.nodes[id];
            switch (node.op) {
                case Op::kCarried:
                    ids_[id] = copy(seen_here(ids_[node.operands[0]]), depth() + 1, depth());
                    break;
                case Op::kLoop: begin_loop(node); break;
                case Op::kNext: add_variable(node); break;
                case Op::kRepeat: end_loop(node); break;
                case Op::kResult: break;
                default: ids_[id] = add(with_operands_seen_here(node), depth(), depth());
            }
        }
        for (const NodeId result : tree_.results) made_.results.push_back(ids_[result]);
        made_.order = std::move(levels_[0].order);
        return std::move(made_);
    }

private:
    struct Level {
        std::vector<NodeId> order{};
        size_t loop = 0;
        std::map<NodeId, NodeId> imports{};
        std::set<NodeId> taken{};  // The buffer of each of these is exchanged with a column's.
    };

    size_t depth() const { return levels_.size() - 1; }
    std::vector<Loop::Column>& columns_at(size_t level) { return made_.loops[levels_[level].loop].columns; }

    // The value is for the lanes of `level`, and is computed at `place`.
    NodeId add(const Node& node, size_t level, size_t place) {
        const auto id = static_cast<NodeId>(made_.nodes.size());
        made_.nodes.push_back(node);
        level_of_.push_back(level);
        is_column_.push_back(level != place);
        levels_[place].order.push_back(id);
        return id;
    }

    NodeId copy(NodeId value, size_t level, size_t place) {
        return add({Op::kReinterpret, 1, made_.nodes[value].type, {value}, 0, Variation::kArbitrary}, level,
                   place);
    }

    NodeId seen_here(NodeId value) {
        if (made_.nodes[value].variation == Variation::kUniform) return value;
        for (size_t level = level_of_[value] + 1; level <= depth(); ++level) {
            const auto [import, is_new] = levels_[level].imports.emplace(value, 0);
            if (is_new) {
                import->second = copy(value, level, level - 1);
                columns_at(level).push_back({size_of(made_.nodes[value].type), {import->second}});
            }
            value = import->second;
        }
        return value;
    }

    Node with_operands_seen_here(Node node) {
        for (size_t k = 0; k < node.operand_count; ++k) node.operands[k] = seen_here(ids_[node.operands[k]]);
        return node;
    }

    void begin_loop(const Node& node) {
        Node entry = with_operands_seen_here(node);
        entry.value = made_.loops.size();
        levels_.push_back({.loop = made_.loops.size()});
        made_.loops.emplace_back();
        made_.loop_depth = std::max(made_.loop_depth, depth());
        add(entry, depth(), depth());
    }

    void add_variable(const Node& node) {
        const NodeId own = ids_[node.operands[0]];
        Loop::Column column{size_of(node.type), {own}};
        if (NodeId next = seen_here(ids_[node.operands[1]]); next != own) {
            if (is_column_[next] || made_.nodes[next].variation == Variation::kUniform ||
                !levels_.back().taken.insert(next).second)
                next = copy(next, depth(), depth());
            column.next = {next};
        }
        // Elements write their results as they leave, so the buffer is taken before the loop.
        if (const auto result = results_.find(node.operands[0]); result != results_.end()) {
            ids_[result->second] =
                add({Op::kResult, 0, node.type, {}, 0, Variation::kArbitrary}, depth() - 1, depth() - 1);
            column.result = {ids_[result->second]};
        }
        columns_at(depth()).push_back(column);
    }

    void end_loop(const Node& node) {
        add({Op::kRepeat,
             1,
             PAR_I32,
             {seen_here(ids_[node.operands[1]])},
             levels_.back().loop,
             Variation::kArbitrary},
            depth(), depth());
        const std::vector<NodeId> body = std::move(levels_.back().order);
        levels_.pop_back();
        levels_.back().order.insert(levels_.back().order.end(), body.begin(), body.end());
    }

    const expr::TypedTree& tree_;
    std::vector<NodeId> ids_;
    std::map<NodeId, NodeId> results_;  // This has the kResult of each kCarried that has one.
    std::vector<Level> levels_ = std::vector<Level>(1);
    std::vector<size_t> level_of_;
    std::vector<bool> is_column_;
    Schedule made_;
};

}  // namespace

Schedule isolate_loops(const expr::TypedTree& tree) { return LoopIsolator(tree).run(); }

}  // namespace libpar::host
