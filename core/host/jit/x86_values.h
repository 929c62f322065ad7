// Writes the x86-64 instructions that compute one element's values. They need AVX2's processors, which have
// FMA and BMI2 too.
#pragma once

#include <functional>

#include "host/jit/frame.h"
#include "host/jit/plan.h"
#include "host/jit/x86_assembler.h"

namespace libpar::host::jit {

// rbp points to the frame, and r15 is the element's index. rax, rcx, rdx and xmm12 to xmm15 are scratch.
class ValueWriter : protected Assembler {
protected:
    using NodeId = expr::NodeId;

    // A register or a slot of the frame.
    class Place {
    public:
        explicit Place(const Xbyak::Reg& own) : register_(own) {}
        explicit Place(const Xbyak::Address& slot) : slot_(slot) {}
        const Xbyak::Operand& operator*() const {
            return slot_ ? static_cast<const Xbyak::Operand&>(*slot_) : register_;
        }

    private:
        Xbyak::Reg register_;
        std::optional<Xbyak::Address> slot_;
    };

    explicit ValueWriter(const expr::TypedTree& tree);

    // The node reads no array, and is not pinned.
    void compute(NodeId id);
    // Jumps if the value's truth is `wanted`.
    void jump_if(NodeId condition, bool wanted, const Label& label);

    Xbyak::Address slot(size_t number) const { return qword[rbp + number * sizeof(uint64_t)]; }
    Place place_of(NodeId id) const;
    Place place_of(size_t array, Frame::Field field) const;
    void load_cached_slots();
    // These give the value's own register, or else load it into the scratch one.
    Reg64 general(NodeId id, const Reg64& scratch);
    Xmm vector(NodeId id, const Xmm& scratch);
    // These give the register that a node's value is to be computed in. `keep` then puts it in its place.
    Reg64 general_for(NodeId id) const;
    Xmm vector_for(NodeId id) const;
    void keep(NodeId id, const Reg64& value);
    void keep(NodeId id, const Xmm& value);
    void copy(NodeId to, NodeId from);
    // These move a value of any type to and from the low bits of a general register.
    void load_bits(const Reg64& to, NodeId id);
    void keep_bits(NodeId id, const Reg64& bits);
    void load_number(NodeId id, const Xbyak::RegExp& address);
    void store_number(const Xbyak::RegExp& address, NodeId id);
    static Xbyak::Reg part_of(const Reg64& whole, par_type type) {
        return whole.changeBit(static_cast<int>(8 * size_of(type)));
    }

    // `to` is neither operand. It overwrites both, which must be scratch, and rcx.
    void float_extreme(expr::Op op, par_type type, const Xmm& to, const Xmm& a, const Xmm& b);

    // Gives the label of code that is written after all the rest, and so is off the usual path.
    const Label& rarely(std::function<void()> write);
    void write_rare_paths();

    const expr::TypedTree& tree_;
    const Frame frame_;
    const Plan plan_;

private:
    struct Condition;

    const expr::Node& node(NodeId id) const { return tree_.nodes[id]; }
    std::optional<uint8_t> number_of(NodeId id) const { return plan_.values[plan_.values[id].holder].number; }
    void extend(const Reg64& to, const Xbyak::Operand& low_bits, par_type type);
    const Condition& test_truth(NodeId condition);
    const Condition& compare(const expr::Node& comparison);
    void select(NodeId id);
    void convert(NodeId id);
    void on_grid(NodeId id);
    void divide(NodeId id);
    bool compute_integer(NodeId id);
    bool compute_float(NodeId id);
    void call_function(NodeId id);
    // Gives the label of a rare path that calls the node's function, and then goes on at `done`.
    const Label& rare_call(NodeId id, const Label& done);
    void write_call_stub();

    std::deque<std::function<void()>> rare_paths_;
    Label call_stub_;
};

}  // namespace libpar::host::jit
