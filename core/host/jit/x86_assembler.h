#pragma once

#include <xbyak/xbyak.h>

#include <deque>
#include <vector>

#include "expr/tree.h"

namespace libpar::host::jit {

struct PlainMemory : Xbyak::Allocator {
    bool useProtect() const override { return false; }
    uint8_t* alloc(size_t size) override { return new uint8_t[size]; }
    void free(uint8_t* bytes) override { delete[] bytes; }
};

// The code is written to plain memory, and is position-independent so that it can be copied from there. An
// assembler has a member for each register, which is too much for a small stack.
class Assembler : private PlainMemory, public Xbyak::CodeGenerator {
public:
    using Label = Xbyak::Label;
    using Reg64 = Xbyak::Reg64;
    using Xmm = Xbyak::Xmm;

    Assembler() : CodeGenerator(Xbyak::DEFAULT_MAX_CODE_SIZE, Xbyak::AutoGrow, this) {
        setDefaultJmpNEAR(true);
    }

    Label& new_label() { return labels_.emplace_back(); }

    const Label& loop_start() {
        constexpr size_t kLoopAlignment = 32;
        nop((0 - getSize()) % kLoopAlignment);
        Label& start = new_label();
        L(start);
        return start;
    }

    std::vector<uint8_t> finished() {
        ready();
        return {getCode(), getCode() + getSize()};
    }

private:
    std::deque<Label> labels_;
};

// These are the instruction's codes for rounding down, up and towards zero, without raising "inexact".
constexpr uint8_t rounding_of(expr::Op op) {
    return op == expr::Op::kFloor ? 9 : op == expr::Op::kCeil ? 10 : 11;
}

}  // namespace libpar::host::jit
