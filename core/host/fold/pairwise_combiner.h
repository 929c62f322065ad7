#pragma once

#include "host/eval/evaluator.h"
#include "host/simd/pairs.h"

namespace libpar::host {

// A work-efficient tree reduce and scan of a block with an expression. Each level combines neighbouring pairs
// of the level below, which vectorises and keeps the operands' order.
class PairwiseCombiner {
public:
    PairwiseCombiner(Arena& arena, const Operation& operation, size_t block, InstructionSet instruction_set);

    // These are as Combiner's reduce_block and scan_expression_block.
    void reduce(const std::byte* in, size_t count, std::byte* total);
    void scan(const std::byte* in, std::byte* out, size_t count, const std::byte* carry, std::byte* total);

private:
    void scan_level(const std::byte* in, std::byte* out, size_t count, const std::byte* carry,
                    std::byte* total, std::byte* space);

    // out[j] = left[j] OP right[j], rounded up to whole groups.
    void combine(const std::byte* left, const std::byte* right, std::byte* out, size_t count);

    // These are as PairKernels' functions.
    void split(const std::byte* in, size_t count, std::byte* evens, std::byte* odds) const;
    void join(const std::byte* evens, const std::byte* odds, size_t count, std::byte* out) const;
    par_array every_other(const std::byte* first, size_t count) const;

    // One side of a level's pairs needs whole groups, and one more to shift into.
    size_t side_bytes(size_t count) const {
        return (round_up(count / 2, kGroupElements) + kGroupElements) * size_;
    }

    Evaluator evaluator_;
    par_type type_;
    size_t size_;
    const PairKernels* pairs_;  // This is null for tuples.
    std::byte* levels_;
};

}  // namespace libpar::host
