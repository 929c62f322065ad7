// Builds typed nodes from operands of any types, with the language's conversions.
#pragma once

#include "expr/builder.h"

namespace libpar::expr {

class Arithmetic final : public Builder {
public:
    // The node has its type, and operands of the types that it needs.
    NodeId add(Node node) override;

    par_type type(NodeId id) const { return (*this)[id].type; }
    bool is_uniform(NodeId id) const { return (*this)[id].variation == Variation::kUniform; }
    bool has_checked_read(NodeId id) const { return facts_[id].has_checked_read; }

    NodeId constant(par_type type, uint64_t bits) { return add(literal(type, bits)); }
    NodeId zero(par_type of) { return constant(promoted(of), 0); }
    NodeId convert(NodeId value, par_type to);
    // The types have one size.
    NodeId reinterpret(NodeId value, par_type to);

    par_type common_type_of(const Node& node) const;
    NodeId computed_in(par_type result, Node node);
    NodeId binary(Op op, par_type result, NodeId a, NodeId b) {
        return computed_in(result, {op, 2, 0, {a, b}});
    }

    // Unlike C, it compares a signed and an unsigned integer by their values, as std::cmp_less does.
    NodeId compare(Op op, NodeId a, NodeId b);
    // Gives whether 0 <= index < size, for two i64.
    NodeId is_inside(NodeId index, NodeId size);
    NodeId truth(NodeId value);
    NodeId both(NodeId a, NodeId b);
    NodeId either(NodeId a, NodeId b);
    NodeId select(NodeId condition, NodeId a, NodeId b);
    // `op` is kMin or kMax.
    NodeId extreme(Op op, NodeId a, NodeId b);
    NodeId clamp(const Node& node);

private:
    struct Facts {
        bool is_natural;
        bool has_checked_read;
    };

    bool is_natural(const Node& node) const;
    // Whether converting the value to `common` might turn a negative number into a huge one.
    bool may_wrap(NodeId value, par_type common) const {
        return is_unsigned(common) && !facts_[value].is_natural;
    }
    par_type type_for_either(NodeId a, NodeId b) const;

    std::vector<Facts> facts_;  // one for each node
};

}  // namespace libpar::expr
