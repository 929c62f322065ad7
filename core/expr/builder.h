// Lists the nodes of a typed tree as they are made, and eliminates common subexpressions.
#pragma once

#include <map>

#include "expr/tree.h"

namespace libpar::expr {

class Builder {
public:
    virtual ~Builder() = default;

    // A node that equals an earlier one gets that one's id, unless that is in a loop that has ended.
    virtual NodeId add(Node node);

    const Node& operator[](NodeId id) const { return nodes_[id]; }
    size_t size() const { return nodes_.size(); }
    bool is_in_loop() const { return !open_loops_.empty(); }

    std::vector<Node> take() { return std::move(nodes_); }

private:
    std::vector<Node> nodes_;
    std::map<Node, NodeId> ids_;
    std::vector<std::vector<NodeId>> open_loops_;  // These are the nodes that each has added to ids_.
};

}  // namespace libpar::expr
