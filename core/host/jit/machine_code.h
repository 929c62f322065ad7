// Runs a typed tree as machine code, an element at a time. That suits loops of uneven lengths and scattered
// stores, which leave the interpreter's vectors mostly empty. Both give the same bits.
#pragma once

#include "host/jit/frame.h"
#include "host/runtime/arena.h"
#include "host/runtime/instruction_set.h"
#include "host/runtime/span.h"
#include "request/operation.h"

namespace libpar::host::jit {

// Whether this build, this instruction set and PAR_JIT allow machine code.
bool is_allowed(InstructionSet instruction_set);

// One thread's state.
class MachineCode {
public:
    MachineCode(Arena& arena, const Operation& operation);

    // Result k of the elements from `first` on goes to `out`, packed.
    void set_output(size_t k, size_t first, std::byte* out);
    // It compiles the tree at first use. It does nothing, and returns false, if the system will not run the
    // code.
    bool run(std::span<const par_array> arrays, Span elements);

    int64_t fault() const { return static_cast<int64_t>(slots_[Frame::kFault]); }

private:
    const Specialization& code_;
    Frame frame_;
    uint64_t* slots_;
};

}  // namespace libpar::host::jit
