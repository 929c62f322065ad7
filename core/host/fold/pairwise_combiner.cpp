#include "host/fold/pairwise_combiner.h"

#include "host/move/copy.h"

namespace libpar::host {

PairwiseCombiner::PairwiseCombiner(Arena& arena, const Operation& operation, size_t block,
                                   InstructionSet instruction_set)
    : evaluator_(arena, operation, instruction_set),
      type_(operation.code->layout.type()),
      size_(size_of(type_)),
      pairs_(is_number(type_) ? &pair_kernels(instruction_set, type_) : nullptr) {
    size_t bytes = 0;
    for (size_t count = block; count > 0; count /= 2) bytes += 3 * side_bytes(count);
    levels_ = arena.take(bytes);
}

void PairwiseCombiner::combine(const std::byte* left, const std::byte* right, std::byte* out, size_t count) {
    evaluator_.combine(left, right, round_up(count, kGroupElements), out);
}

par_array PairwiseCombiner::every_other(const std::byte* first, size_t count) const {
    return {const_cast<std::byte*>(first), count, static_cast<ptrdiff_t>(2 * size_), type_, 0};
}

void PairwiseCombiner::split(const std::byte* in, size_t count, std::byte* evens, std::byte* odds) const {
    if (pairs_ != nullptr) return pairs_->split(in, count, evens, odds);
    copy_elements(every_other(in, count - count / 2), packed_array(evens, count - count / 2, type_));
    copy_elements(every_other(in + size_, count / 2), packed_array(odds, count / 2, type_));
}

void PairwiseCombiner::join(const std::byte* evens, const std::byte* odds, size_t count,
                            std::byte* out) const {
    if (pairs_ != nullptr) return pairs_->join(evens, odds, count, out);
    copy_elements(packed_array(evens, count - count / 2, type_), every_other(out, count - count / 2));
    copy_elements(packed_array(odds, count / 2, type_), every_other(out + size_, count / 2));
}

void PairwiseCombiner::reduce(const std::byte* in, size_t count, std::byte* total) {
    std::byte* lefts = levels_;
    std::byte* rights = lefts + side_bytes(count);
    std::byte* totals = rights + side_bytes(count);
    for (; count > 1; count = divide_up(count, 2), in = totals) {
        const size_t pairs = count / 2;
        split(in, count, lefts, rights);
        combine(lefts, rights, totals, pairs);
        if (count % 2 != 0) std::memcpy(totals + pairs * size_, lefts + pairs * size_, size_);
    }
    std::memmove(total, in, size_);
}

void PairwiseCombiner::scan(const std::byte* in, std::byte* out, size_t count, const std::byte* carry,
                            std::byte* total) {
    scan_level(in, out, count, carry, total, levels_);
}

// The odd results are the scan of the pairs' totals, and each even one follows from the odd one before.
void PairwiseCombiner::scan_level(const std::byte* in, std::byte* out, size_t count, const std::byte* carry,
                                  std::byte* total, std::byte* space) {
    std::byte* evens = space;
    std::byte* odds = evens + side_bytes(count);
    std::byte* spare = odds + side_bytes(count);
    const size_t pairs = count / 2;
    split(in, count, evens, odds);
    if (pairs != 0) {
        combine(evens, odds, odds, pairs);
        scan_level(odds, odds, pairs, carry, total, spare + side_bytes(count));
    } else {
        std::memcpy(total, evens, size_);
    }
    if (carry != nullptr) {
        std::memcpy(spare, carry, size_);
        combine(spare, evens, spare, 1);
        std::memcpy(evens, spare, size_);
    }
    if (count > 2) combine(odds, evens + size_, evens + size_, (count - 1) / 2);
    join(evens, odds, count, out);
}

}  // namespace libpar::host
