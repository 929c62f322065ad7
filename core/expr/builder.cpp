#include "expr/builder.h"

namespace libpar::expr {

NodeId Builder::add(Node node) {
    node.variation = variation_of(node, nodes_);
    const auto id = static_cast<NodeId>(nodes_.size());
    if (!is_pinned(node.op)) {
        if (const auto [entry, is_new] = ids_.emplace(node, id); !is_new) return entry->second;
        if (is_in_loop()) open_loops_.back().push_back(id);
    }
    nodes_.push_back(node);
    if (node.op == Op::kLoop) open_loops_.emplace_back();
    if (node.op == Op::kRepeat) {
        for (const NodeId inside : open_loops_.back()) ids_.erase(nodes_[inside]);
        open_loops_.pop_back();
    }
    return id;
}

}  // namespace libpar::expr
