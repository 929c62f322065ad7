#pragma once

#include "host/eval/evaluator.h"
#include "host/segments/segments.h"

namespace libpar::host {

// This is like BuiltinBatches, but with an expression. The pairs of one level of all the segments' trees are
// collected, and combined as vectors.
class BatchTrees {
public:
    BatchTrees(Arena& arena, const Operation& combine, size_t capacity, InstructionSet instruction_set);

    void reduce(const SegmentBatch& batch, const std::byte* in, const std::byte* init, const std::byte* empty,
                std::byte* totals);
    void scan(const SegmentBatch& batch, const std::byte* in, const std::byte* init, std::byte* out);

private:
    enum class Goal : uint8_t { kTotals, kPrefixes };

    // Copies the batch in, and returns the width of the widest node.
    size_t begin(const SegmentBatch& batch, const std::byte* in, const std::byte* init);
    // This is the up-sweep. Afterwards, a segment's element n - 1 is the total of the last b, where b is the
    // lowest bit of n.
    void build(Goal goal, size_t widest);
    void add_pair(size_t left, size_t right) {
        lefts_[pairs_] = left;
        rights_[pairs_++] = right;
    }
    // nodes[right] = nodes[left] OP nodes[right], for all the pairs.
    void combine_pairs();

    Evaluator evaluator_;
    par_array nodes_;  // These are the batch's elements, and then `init`.
    std::byte* left_values_;
    std::byte* right_values_;
    uint64_t* lefts_;
    uint64_t* rights_;
    size_t pairs_ = 0;
    Span* segments_;  // These are the non-empty ones, ordered by the highest bit of their length.
    std::array<size_t, 16> at_least_{};  // This many of them have at least 2^k elements.
};

}  // namespace libpar::host
