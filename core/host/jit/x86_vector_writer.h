// Lists the instructions that take a vector tree's values out of the registers: to memory, or to a mask
// register.
#pragma once

#include "host/jit/x86_vector_loop.h"

namespace libpar::host::jit {

class VectorWriter : protected VectorLoop {
protected:
    using Form = Instruction::Form;
    using Kind = Vector::Kind;
    using NodeId = expr::NodeId;
    using Parts = std::array<VectorId, 2>;
    using Write = std::function<void(const Site&)>;

    VectorWriter(const VectorTree& tree, const VectorMode& mode)
        : VectorLoop(tree, mode), parts_(tree.nodes.size()) {}

    const expr::Node& node(NodeId id) const { return tree_.nodes[id]; }
    bool is_uniform(NodeId id) const { return node(id).variation == expr::Variation::kUniform; }
    bool is_wide(NodeId id) const { return size_of(node(id).type) == sizeof(uint64_t); }
    bool delivers(size_t k) const { return mode_.delivery != Delivery::kOnlyNew || tree_.is_new_result[k]; }

    VectorId add_vector(Vector vector);
    Vector stream_part(uint32_t pointer, par_type type, size_t part);
    VectorId compute(Form form, std::vector<VectorId> operands, Write write = {});
    void perform(Form form, std::vector<VectorId> operands, Write write);
    void set_k1(NodeId mask, size_t part);
    // This adds the stores and the results. It returns false if they cannot be folded.
    bool deliver(size_t folded_strips);

    std::vector<Parts> parts_;

private:
    void store(NodeId value, uint32_t pointer, std::optional<NodeId> mask, bool streams);
    void store_narrow(const Xbyak::Address& place, const Xmm& lanes, par_type type);
    VectorId constant(const std::array<uint64_t, kSlotBytes / sizeof(uint64_t)>& words);
    VectorId in_strips(size_t step, VectorId value);
    VectorId fold_pair(const expr::Node& combine, Parts pair, size_t step, size_t ahead);
    void push_nodes(uint32_t k, const expr::Node& combine, VectorId nodes, size_t strips);
    bool fold(uint32_t k, size_t strips);
};

}  // namespace libpar::host::jit
