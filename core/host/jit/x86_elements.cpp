// The loop over the elements, with the tree's own loops, reads and effects.
#include "host/jit/x86_elements.h"

#include <memory>

#include "expr/fault.h"
#include "host/jit/x86_values.h"

namespace libpar::host::jit {
namespace {

using expr::Node;
using expr::Op;

class ElementWriter final : ValueWriter {
public:
    ElementWriter(const expr::TypedTree& tree, bool are_arrays_packed)
        : ValueWriter(tree), are_arrays_packed_(are_arrays_packed) {}

    // Six pushes leave the stack as the call left it, so one more call aligns it.
    std::vector<uint8_t> write() {
        const std::array saved{rbx, rbp, r12, r13, r14, r15};
        endbr64();
        for (const Reg64& each : saved) push(each);
        mov(rbp, rdi);
        load_cached_slots();
        write_nodes(true);
        mov(r15, slot(Frame::kFirst));
        const Label& start = loop_start();
        write_nodes(false);
        for (size_t k = 0; k < tree_.results.size(); ++k) {
            mov(rdx, slot(frame_.result(k)));
            store_number(rdx + r15 * static_cast<int>(size_of(tree_.result(k))), tree_.results[k]);
        }
        L(next_element_);
        inc(r15);
        cmp(r15, slot(Frame::kEnd));
        jne(start);
        for (size_t k = saved.size(); k-- > 0;) pop(saved[k]);
        ret();
        write_fault_path();
        write_rare_paths();
        return finished();
    }

private:
    struct OpenLoop {
        const Label* body;
        Label* end;
    };

    // A rare node is never the last, since its select follows.
    void write_nodes(bool uniform) {
        std::optional<NodeId> condition;
        Label* past_rare = nullptr;
        for (NodeId id = 0; id < tree_.nodes.size(); ++id) {
            const Plan::Value& value = plan_.values[id];
            const Node& node = tree_.nodes[id];
            const bool has_code = value.code == Plan::Code::kOwn || value.code == Plan::Code::kReadOrFault;
            const bool is_needed =
                value.is_used || expr::is_pinned(node.op) || value.code == Plan::Code::kReadOrFault;
            if (!has_code || !is_needed || (node.variation == expr::Variation::kUniform) != uniform) continue;
            if (condition != value.only_if) {
                if (condition) L(*past_rare);
                condition = value.only_if;
                if (condition) jump_if(*condition, false, *(past_rare = &new_label()));
            }
            write_node(id);
        }
    }

    void write_node(NodeId id) {
        const Node& node = tree_.nodes[id];
        switch (node.op) {
            case Op::kIndex: return;
            case Op::kSize:
                return load_number(id, rbp + Frame::array(node.value, Frame::kSize) * sizeof(uint64_t));
            case Op::kParameter:
                if (node.value < tree_.input_count()) return load_number(id, address_of(node, r15));
                return load_number(
                    id, rbp + frame_.bound_value(node.value - tree_.input_count()) * sizeof(uint64_t));
            case Op::kIndexedRead:
            case Op::kLoad: return read(id);
            case Op::kCarried: return copy(id, node.operands[0]);
            case Op::kNext: return copy(id, node.operands[1]);
            case Op::kLoop: return begin_loop(node);
            case Op::kRepeat: return end_loop(node);
            default: return expr::has_effect(node.op) ? write_effect(id) : compute(id);
        }
    }

    void begin_loop(const Node& node) {
        Label& end = new_label();
        jump_if(node.operands[0], false, end);
        loops_.push_back({&loop_start(), &end});
    }

    void end_loop(const Node& node) {
        for (NodeId link = node.operands[0]; tree_.nodes[link].op == Op::kNext;
             link = tree_.nodes[link].operands[2])
            copy(tree_.nodes[link].operands[0], link);
        jump_if(node.operands[1], true, *loops_.back().body);
        L(*loops_.back().end);
        loops_.pop_back();
    }

    // It uses rdx, and keeps the index.
    Xbyak::RegExp address_of(const Node& node, const Reg64& index) {
        const Place data = place_of(node.value, Frame::kData);
        if (are_arrays_packed_) {
            if ((*data).isMEM()) mov(rdx, *data);
            return Reg64((*data).isMEM() ? rdx.getIdx() : (*data).getIdx()) +
                   index * static_cast<int>(size_of(node.type));
        }
        mov(rdx, index);
        imul(rdx, slot(Frame::array(node.value, Frame::kStride)));
        add(rdx, *data);
        return rdx;
    }

    const Label& fault_at(const Node& node) {
        return rarely([this, site = expr::Fault{0, node.value, expr::writes(node.op)}.code()] {
            mov(rax, site);
            jmp(fault_);
        });
    }

    // rax has the fault's code for element 0.
    void write_fault_path() {
        L(fault_);
        mov(rdx, r15);
        shl(rdx, expr::Fault::kSiteBits);
        add(rax, rdx);
        cmp(rax, slot(Frame::kFault));
        jge(next_element_);
        mov(slot(Frame::kFault), rax);
        jmp(next_element_);
    }

    // Gives the label of a rare path that makes the node 0, and then goes on at `done`.
    const Label& zero_for(NodeId id, const Label& done) {
        return rarely([this, id, &done] {
            xor_(eax, eax);
            keep_bits(id, rax);
            jmp(done);
        });
    }

    void read(NodeId id) {
        const Node& node = tree_.nodes[id];
        const Reg64 index = general(node.operands[0], rcx);
        Label& done = new_label();
        cmp(index, *place_of(node.value, Frame::kSize));
        jae(plan_.values[id].code == Plan::Code::kReadOrFault ? fault_at(node) : zero_for(id, done));
        load_number(id, address_of(node, index));
        L(done);
    }

    void write_effect(NodeId id) {
        const Node& node = tree_.nodes[id];
        Label& done = new_label();
        jump_if(node.operands[0], false, plan_.values[id].is_used ? zero_for(id, done) : done);
        const Reg64 index = general(node.operands[1], rcx);
        cmp(index, node.op == Op::kCheck ? *place_of(node.operands[2]) : *place_of(node.value, Frame::kSize));
        jae(fault_at(node));
        if (node.op == Op::kStore) {
            store_number(address_of(node, index), node.operands[2]);
        } else if (node.op != Op::kCheck) {
            lea(rdx, ptr[address_of(node, index)]);
            write_atomic(node);
            keep_bits(id, rax);
        }
        L(done);
    }

    // The element is at rdx, and its old bits go to rax.
    void write_atomic(const Node& node) {
        const Xbyak::Reg old = part_of(rax, node.type);
        load_bits(rax, node.operands[2]);
        if (node.op == Op::kExchange) return xchg(ptr[rdx], old);
        if (node.op == Op::kAtomicAdd && is_integer(node.type)) return lock(), xadd(ptr[rdx], old);
        const Xbyak::Reg wanted = part_of(rcx, node.type);
        Label& again = new_label();
        Label& done = new_label();
        if (node.op == Op::kCompareExchange) {
            load_bits(rcx, node.operands[3]);
        } else {
            mov(old, ptr[rdx]);
            L(again);
            is_float(node.type) ? update_float(node) : update_integer(node);
        }
        // An extreme that changes nothing is only a read, which leaves the cache line shared.
        if (node.op == Op::kAtomicMin || node.op == Op::kAtomicMax) {
            cmp(wanted, old);
            je(done);
        }
        lock();
        cmpxchg(ptr[rdx], wanted);
        if (node.op != Op::kCompareExchange) jne(again);
        L(done);
    }

    // These two compute rcx from rax.
    void update_integer(const Node& node) {
        const Xbyak::Reg old = part_of(rax, node.type);
        const Xbyak::Reg wanted = part_of(rcx, node.type);
        load_bits(rcx, node.operands[2]);
        if (node.op == Op::kAtomicAnd) return and_(wanted, old);
        if (node.op == Op::kAtomicOr) return or_(wanted, old);
        node.op == Op::kAtomicMin ? cmp(old, wanted) : cmp(wanted, old);
        is_signed(node.type) ? cmovl(wanted, old) : cmovb(wanted, old);
    }

    void update_float(const Node& node) {
        vmovq(xmm14, rax);
        vmovaps(xmm15, vector(node.operands[2], xmm15));
        if (node.op == Op::kAtomicAdd) {
            node.type == PAR_F32 ? vaddss(xmm12, xmm14, xmm15) : vaddsd(xmm12, xmm14, xmm15);
        } else {
            float_extreme(node.op == Op::kAtomicMin ? Op::kMin : Op::kMax, node.type, xmm12, xmm14, xmm15);
        }
        vmovq(rcx, xmm12);
    }

    bool are_arrays_packed_;
    std::vector<OpenLoop> loops_;
    Label next_element_;
    Label fault_;
};

}  // namespace

std::vector<uint8_t> compile_elements(const expr::TypedTree& tree, bool are_arrays_packed) {
    return std::make_unique<ElementWriter>(tree, are_arrays_packed)->write();
}

}  // namespace libpar::host::jit
