// Types what an expression does with whole arrays: reads by index or on a grid, searches, stores and atomics.
#pragma once

#include "expr/arithmetic.h"
#include "expr/errors.h"
#include "expr/typing.h"

namespace libpar::expr {

// A `read` is a syntax node for x[i] or x[i0, i1], whose operands already refer to typed nodes.
class Tables {
public:
    Tables(Arithmetic& nodes, const Signature& signature, const Cursor& here)
        : nodes_(nodes), signature_(signature), here_(here) {}

    NodeId element_index() { return nodes_.add({.op = Op::kIndex, .type = PAR_I64}); }
    NodeId coordinate(size_t dimension);
    NodeId extent(size_t dimension);
    NodeId size(size_t array);
    bool is_output(size_t parameter) const;

    NodeId value_or_zero(const Node& read);
    NodeId value_or(const Node& read, NodeId outside);
    NodeId checked_value(const Node& read);
    // `op` is kLowerBound or kUpperBound.
    NodeId search(Op op, size_t array, NodeId key);
    // `effect` is a store or an atomic, whose second operand is yet to be made from `read`.
    NodeId write(Node effect, const Node& read);

private:
    // A linear index, and how far from the element it is along each dimension in which it differs.
    struct Place {
        NodeId linear;
        std::array<std::optional<NodeId>, kMostDimensions> steps{};
    };

    size_t rank() const;
    bool is_faster(size_t dimension, size_t than) const;
    NodeId element_stride(size_t dimension);
    NodeId distance(NodeId from, NodeId index);
    NodeId as_index(NodeId value);
    Place place_of(const Node& read);
    NodeId is_on_grid(size_t dimension, NodeId step);
    NodeId position(const Node& read);
    NodeId element(size_t array, NodeId index);
    NodeId zero_outside(NodeId value, size_t dimension, NodeId step);
    NodeId goes_before(NodeId a, NodeId b);
    void require_array(size_t parameter) const;
    std::string name_of(size_t parameter) const { return in_quotes(here_.source.parameters[parameter].name); }

    Arithmetic& nodes_;
    const Signature& signature_;
    const Cursor& here_;
};

}  // namespace libpar::expr
