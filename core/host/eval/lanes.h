// Runs a typed tree's loops on a block of elements in lockstep. An element that leaves a loop gives its lane
// to one that stays, so the lanes in use are always the first, and no step needs a mask.
#pragma once

#include "expr/fault.h"
#include "host/eval/program.h"
#include "host/runtime/arena.h"
#include "host/runtime/span.h"

namespace libpar::host {

class Lanes {
public:
    Lanes(Arena& arena, const Program& program, InstructionSet instruction_set);

    void begin_block(Span elements);
    size_t count() const { return count_; }

    // These return whether any element runs the body. `values` has where each value is, and `buffers` has
    // where each buffer is. A loop exchanges those, so as not to copy its variables.
    bool enter(const Loop& loop, Operand condition, Operand* values, std::byte** buffers);
    bool repeat(const Loop& loop, Operand condition, Operand* values, std::byte** buffers);

    // An element that has stopped at a fault has no more effects, and leaves its loops.
    void stop(size_t lane, size_t array, bool is_write);
    bool has_stopped_any() const { return has_stopped_any_; }
    bool has_stopped(size_t lane) const { return has_stopped_any_ && stopped_[place_in_block(lane)] != 0; }
    // It is 0, or the least code of a fault in any block.
    int64_t fault() const { return fault_; }

private:
    using Lane = uint16_t;

    // One loop that is running.
    struct Level {
        size_t outer_count;
        bool has_moved;  // Until then each element is in the lane that it has outside.
    };

    Lane* origins() const { return origins_ + (depth_ - 1) * block_; }
    size_t place_in_block(size_t lane) const;
    size_t mark_stayers(Operand condition);
    bool retire(const Loop& loop, Operand condition, std::byte* const* buffers);
    void retire_some(const Loop& loop, size_t stayers, std::byte* const* buffers);

    size_t block_;
    InstructionSet instruction_set_;
    Level* levels_;
    Lane* origins_;  // For each level, this has each lane's lane in the level outside it.
    uint64_t* stays_;
    Lane* leavers_;
    Lane* movers_;
    uint8_t* stopped_;
    size_t first_ = 0;
    size_t count_ = 0;
    size_t depth_ = 0;
    bool has_stopped_any_ = false;
    int64_t fault_ = 0;
};

}  // namespace libpar::host
