// Turns one vector's instructions into a loop: it interleaves several vectors, which are called strips, and
// allocates the registers.
#pragma once

#include <functional>

#include "host/jit/x86_assembler.h"
#include "host/jit/x86_vectors.h"

namespace libpar::host::jit {

// What one register holds. A node of 64-bit lanes has two of these, and any other has one.
struct Vector {
    enum class Kind : uint8_t {
        kComputed,
        kUniform,   // It is in the slot.
        kTable,     // Each strip has its own part of the slots from this one on.
        kConstant,  // It is in the code, and `slot` is its position among those.
        kStream,    // The slot points to elements of this size, of which it is this part.
    };

    Kind kind = Kind::kComputed;
    uint32_t slot = 0;
    uint8_t element_size = 0;
    uint8_t part = 0;
};

using VectorId = uint32_t;

// The registers of one instruction in one strip. `to` may be the same as any operand.
struct Site {
    Xbyak::Xmm to;
    std::array<Xbyak::Xmm, 3> in;
    const Xbyak::Operand* last;
    std::array<uint8_t, 3> order;  // This has the operand that is in each position.
    size_t strip;
};

struct Instruction {
    enum class Form : uint8_t {
        kLastFromMemory,  // Its last operand may be in memory, and the others are in registers.
        kCommutative,     // The same, for two operands in either order.
        kInRegisters,
        kDestructive,  // Its three operands may come in any order, and the first is in `to`.
        kCopy,
        kLoop,  // These two take a mask, and jump if it is empty in all strips, or else if it is not.
        kRepeat,
    };

    Form form;
    std::optional<VectorId> result;
    std::vector<VectorId> operands;
    std::function<void(const Site&)> write{};
    // A fold runs in only one of this many strips, and may take an operand from a later one.
    uint8_t strip_step = 1;
    std::array<uint8_t, 3> strips_ahead{};
    // It and the next run together in each strip, and neither is needed without the other. It sets k1 for
    // that one, or they are a value's two parts, which are thus read and written in the order of memory.
    bool joins_next = false;
};

// rdi points to the frame, rcx is the iteration's first element, and rsi is the end. rax and rdx are
// scratch.
class VectorLoop : protected Assembler {
protected:
    VectorLoop(const VectorTree& tree, const VectorMode& mode) : tree_(tree), mode_(mode) {}

    // It gives nothing if the frame has too few slots for the values that are spilled.
    std::vector<uint8_t> write_function(size_t strips);
    void drop_dead_instructions();
    size_t strip_count() const;

    Xmm whole(int number) const {
        return tree_.has_avx512 ? Xmm(Xbyak::Zmm(number)) : Xmm(Xbyak::Ymm(number));
    }
    Xmm half(const Xmm& of) const {
        return tree_.has_avx512 ? Xmm(Xbyak::Ymm(of.getIdx())) : Xmm(of.getIdx());
    }
    // An instruction may overwrite scratch register k once it has read operand k.
    Xmm scratch(int k) const { return whole(register_count() - 1 - k); }
    Xbyak::RegExp slot(size_t number) const { return rdi + number * kSlotBytes; }
    // It may use rax.
    Xbyak::Address address_of(const Vector& vector, size_t strip);

    const VectorTree& tree_;
    const VectorMode& mode_;
    std::vector<Vector> vectors_;
    std::vector<Instruction> instructions_;
    std::vector<uint32_t> pointer_slots_;
    std::vector<std::array<uint64_t, kSlotBytes / sizeof(uint64_t)>> constants_;
    int scratch_count_ = 2;
    Label exit_;

private:
    struct Step {
        const Instruction* instruction;
        size_t strip;
    };
    // A vector keeps its register or its slot for all its life.
    struct Place {
        std::optional<int> number{};
        size_t spill = 0;
    };
    struct Allocation {
        size_t strips;
        std::vector<Step> steps{};
        std::vector<Place> places{};  // for each vector, of each strip
        size_t registers = 0;         // that computed vectors have
        size_t spills = 0;
    };

    int register_count() const { return tree_.has_avx512 ? 32 : 16; }
    Allocation allocate(size_t strips) const;
    void keep_uniforms_in_registers(Allocation& allocation);
    void write_loop(Allocation allocation);
    void write_step(const Step& step, const Allocation& allocation);
    void write_jump(const Instruction& jump, const Allocation& allocation);
    size_t offset_of(const Vector& stream, size_t strip) const;
    void prefetch_for(const Step& step);
    void advance_counters(size_t elements);
    std::optional<int> number_of(VectorId id, size_t strip, const Allocation& allocation) const;
    Xbyak::Address home_of(VectorId id, size_t strip, const Allocation& allocation);

    std::vector<std::pair<const Label*, Label*>> open_loops_;
    Label first_constant_;
};

}  // namespace libpar::host::jit
