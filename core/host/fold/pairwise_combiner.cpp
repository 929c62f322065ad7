#include "host/fold/pairwise_combiner.h"

namespace libpar::host {

PairwiseCombiner::PairwiseCombiner(Arena& arena, const Operation& operation, size_t block,
                                   InstructionSet instruction_set)
    : evaluator_(arena, operation, instruction_set),
      type_(operation.code->tree.result()),
      size_(size_of(type_)),
      pairs_(pair_kernels(instruction_set, type_)) {
    size_t bytes = 0;
    for (size_t count = block; count > 0; count /= 2) bytes += 3 * side_bytes(count);
    levels_ = arena.take(bytes);
}

void PairwiseCombiner::combine(const std::byte* left, const std::byte* right, std::byte* out, size_t count) {
    const size_t padded = round_up(count, kGroupElements);
    evaluator_.evaluate(std::array{packed_array(left, padded, type_), packed_array(right, padded, type_)},
                        {0, padded}, out);
}

void PairwiseCombiner::reduce(const std::byte* in, size_t count, std::byte* total) {
    std::byte* lefts = levels_;
    std::byte* rights = lefts + side_bytes(count);
    std::byte* totals = rights + side_bytes(count);
    for (; count > 1; count = divide_up(count, 2), in = totals) {
        const size_t pairs = count / 2;
        pairs_.split(in, count, lefts, rights);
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
    pairs_.split(in, count, evens, odds);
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
    pairs_.join(evens, odds, count, out);
}

}  // namespace libpar::host
