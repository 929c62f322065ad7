#include "host/eval/lanes.h"

#include <bit>
#include <numeric>
#include <utility>

#include "host/simd/bit_mask.h"

namespace libpar::host {

Lanes::Lanes(Arena& arena, const Program& program, InstructionSet instruction_set)
    : block_(program.loop_depth != 0 ? program.block : 0),
      instruction_set_(instruction_set),
      levels_(arena.take<Level>(program.loop_depth)),
      origins_(arena.take<Lane>(program.loop_depth * block_)),
      stays_(arena.take<uint64_t>(divide_up(block_, kMarksPerWord))),
      leavers_(arena.take<Lane>(block_)),
      movers_(arena.take<Lane>(block_)),
      stopped_(arena.take<uint8_t>(program.can_fault ? program.block : 0)) {}

void Lanes::begin_block(Span elements) {
    first_ = elements.first;
    count_ = elements.count;
    has_stopped_any_ = false;
}

size_t Lanes::place_in_block(size_t lane) const {
    for (size_t level = depth_; level-- > 0;) {
        if (levels_[level].has_moved) lane = origins_[level * block_ + lane];
    }
    return lane;
}

void Lanes::stop(size_t lane, size_t array, bool is_write) {
    if (!has_stopped_any_) std::memset(stopped_, 0, depth_ != 0 ? levels_[0].outer_count : count_);
    has_stopped_any_ = true;
    const size_t place = place_in_block(lane);
    stopped_[place] = 1;
    fault_ = std::min(fault_, expr::Fault{first_ + place, array, is_write}.code());
}

bool Lanes::enter(const Loop& loop, Operand condition, Operand* values, std::byte** buffers) {
    for (const Loop::Column& column : loop.columns) {
        if (column.result)
            values[column.result->value] = {buffers[column.result->buffer], kGroupElements * column.size};
    }
    levels_[depth_++] = {count_, false};
    return retire(loop, condition, buffers);
}

bool Lanes::repeat(const Loop& loop, Operand condition, Operand* values, std::byte** buffers) {
    for (const Loop::Column& column : loop.columns) {
        if (!column.next) continue;
        std::swap(buffers[column.own.buffer], buffers[column.next->buffer]);
        values[column.own.value].data = buffers[column.own.buffer];
    }
    return retire(loop, condition, buffers);
}

// A loop's counter has eight bytes, so a buffer has room for a whole word of flags even if it has one group.
size_t Lanes::mark_stayers(Operand condition) {
    const auto* flags = reinterpret_cast<const int32_t*>(condition.data);
    const size_t words = divide_up(count_, kMarksPerWord);
    if (condition.group_bytes != 0) {
        mask_kernels(instruction_set_).pack(flags, words, stays_);
    } else {
        std::fill_n(stays_, words, flags[0] != 0 ? UINT64_MAX : 0);
    }
    stays_[words - 1] &= UINT64_MAX >> (words * kMarksPerWord - count_);
    for (size_t lane = 0; has_stopped_any_ && lane < count_; ++lane) {
        if (has_stopped(lane)) stays_[lane / kMarksPerWord] &= ~(uint64_t{1} << lane % kMarksPerWord);
    }
    return std::transform_reduce(stays_, stays_ + words, size_t{0}, std::plus(),
                                 [](uint64_t word) { return static_cast<size_t>(std::popcount(word)); });
}

bool Lanes::retire(const Loop& loop, Operand condition, std::byte* const* buffers) {
    const size_t stayers = mark_stayers(condition);
    if (stayers == count_) return true;
    if (stayers != 0 || levels_[depth_ - 1].has_moved) {
        retire_some(loop, stayers, buffers);
    } else {
        for (const Loop::Column& column : loop.columns) {
            if (column.result)
                std::memcpy(buffers[column.result->buffer], buffers[column.own.buffer], count_ * column.size);
        }
    }
    count_ = stayers != 0 ? stayers : levels_[--depth_].outer_count;
    return stayers != 0;
}

// Each lane that is left below `stayers` is filled from above, so an element moves at most once for each that
// leaves.
void Lanes::retire_some(const Loop& loop, size_t stayers, std::byte* const* buffers) {
    Lane* const origin = origins();
    if (!std::exchange(levels_[depth_ - 1].has_moved, true)) std::iota(origin, origin + count_, Lane{0});
    const size_t leaver_count = count_ - stayers;
    size_t listed = 0;
    size_t mover_count = 0;
    for (size_t first = 0; first < count_; first += kMarksPerWord) {
        const uint64_t word = stays_[first / kMarksPerWord];
        for (uint64_t left = ~word; left != 0 && listed != leaver_count; left &= left - 1)
            leavers_[listed++] = static_cast<Lane>(first + std::countr_zero(left));
        if (first + kMarksPerWord <= stayers) continue;
        for (uint64_t left = word & UINT64_MAX << (stayers > first ? stayers - first : 0); left != 0;
             left &= left - 1)
            movers_[mover_count++] = static_cast<Lane>(first + std::countr_zero(left));
    }
    const Lane* const leavers = leavers_;
    const Lane* const movers = movers_;
    for (const Loop::Column& column : loop.columns) {
        std::byte* const own = buffers[column.own.buffer];
        std::byte* const result = column.result ? buffers[column.result->buffer] : nullptr;
        with_element_size(column.size, [=](auto size) {
            for (size_t k = 0; result != nullptr && k < leaver_count; ++k)
                std::memcpy(result + origin[leavers[k]] * size, own + leavers[k] * size, size);
            for (size_t k = 0; k < mover_count; ++k)
                std::memcpy(own + leavers[k] * size, own + movers[k] * size, size);
        });
    }
    for (size_t k = 0; k < mover_count; ++k) origin[leavers[k]] = origin[movers[k]];
}

}  // namespace libpar::host
