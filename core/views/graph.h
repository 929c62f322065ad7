#pragma once

#include <list>

#include "expr/builder.h"
#include "request/operands.h"

namespace libpar::views {

using expr::NodeId;

// The lazy columns of one call, as one SSA graph over its arrays. Typed trees are inlined into it, and any of
// its nodes can be taken out as a Source. So nested views fuse, and share their common subexpressions.
class Graph {
public:
    // An argument of an inlined map. Reading it by index gives 0 from `size` on.
    struct Argument {
        NodeId value;
        size_t size = SIZE_MAX;
    };

    par_type type(NodeId id) const { return nodes_[id].type; }

    NodeId input(const par_array& numbers);
    // A new bound value compiles nothing, unlike a new literal.
    NodeId bound(par_value value);
    NodeId bound(size_t number) { return bound({number, PAR_I64}); }
    NodeId bound(const void* number, par_type type);
    NodeId literal(int64_t number) { return add(expr::literal(PAR_I64, number)); }
    NodeId index() { return add({.op = expr::Op::kIndex, .type = PAR_I64}); }

    NodeId convert(NodeId value, par_type to);
    NodeId reinterpret(NodeId value, par_type to);
    // The result has the type of `a` and `b`, even if that is narrower than an int.
    NodeId select(NodeId condition, NodeId a, NodeId b);

    // The map's `i` starts at `first`.
    std::vector<NodeId> apply(const Operation& map, std::span<const Argument> arguments, size_t first = 0);
    // This is for a text of the core's with one result.
    NodeId apply(std::string_view text, std::initializer_list<NodeId> arguments);

    // Gives what `value` is for the element at `position`. An array gives 0 out of its range.
    NodeId at(NodeId value, NodeId position);

    // Whether the values read any array at another element than their own.
    bool reads_by_index(std::span<const NodeId> values) const;

    // It lasts as long as the graph. One array as it is has no map.
    Source source(std::span<const NodeId> results, size_t size);
    Source source(NodeId result, size_t size) { return source({&result, 1}, size); }

private:
    struct Extracted {
        std::vector<par_array> inputs;
        std::vector<par_value> values;
        std::shared_ptr<const Specialization> code;
    };

    NodeId add(const expr::Node& node);
    NodeId read_by_index(const Argument& argument, NodeId position);
    bool is_input(NodeId id) const;
    // They are in topological order, and include the values.
    std::vector<NodeId> ancestors(std::span<const NodeId> values) const;

    // A parameter's value is its position in `inputs_` or, if it is uniform, in `values_`.
    expr::Builder nodes_;
    std::vector<par_array> inputs_;
    std::vector<par_value> values_;
    std::list<Extracted> extracted_;
};

}  // namespace libpar::views
