#pragma once

#include "host/fold/combiner.h"

namespace libpar::host {

// Keeps the pairwise tree of a growing number of blocks. It is a binary counter: there is a node's total for
// each set bit of that number, and appending a block merges totals as an increment carries.
class PrefixTree {
public:
    // `init` may be null.
    PrefixTree(Arena& arena, size_t most_blocks, size_t element_size, const std::byte* init);

    size_t blocks() const { return blocks_; }

    // Gives the place where the total for the next `append` goes.
    std::byte* next_total() const { return total(depth_); }

    // `blocks` is a power of two that divides the number so far.
    void append(size_t blocks, Combiner& combiner);

    // The init comes first, and then the largest node.
    Totals totals() const { return {totals_, depth_}; }

    // Combines those from the left, as a scan with an expression does. It is null if there are none, and
    // valid until the next `append`.
    const std::byte* prefix(Combiner& combiner);

private:
    std::byte* total(size_t level) const { return totals_ + level * element_size_; }
    std::byte* prefix_at(size_t level) const { return prefixes_ + level * element_size_; }

    size_t element_size_;
    std::byte* totals_;
    std::byte* prefixes_;  // These are the inclusive scan of the totals.
    size_t blocks_ = 0;
    size_t depth_ = 0;
    size_t known_prefixes_ = 0;
};

}  // namespace libpar::host
