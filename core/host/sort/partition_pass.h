#pragma once

#include "host/simd/distribute.h"
#include "host/sort/buckets.h"

namespace libpar::host {

// One thread's part in a partition: it counts, and later moves, a stripe of the range.
class StripePartitioner {
public:
    StripePartitioner(Arena& arena, const SortJob& job, size_t most_buckets);

    // Sets counts[bucket].
    void count(Buffer buffer, Span stripe, const Buckets& buckets, size_t* counts) const;

    // Moves the elements to the opposite buffer, in order, from starts[bucket] on.
    void move_to_buckets(Buffer buffer, Span stripe, const Buckets& buckets, const size_t* starts) const;

private:
    struct ColumnState {
        std::byte** next;
        uint32_t* cursors;
        std::byte* buffers;
    };

    const SortJob& job_;
    uint32_t* block_buckets_;
    std::byte* block_positions_;
    ColumnState keys_{};
    ColumnState values_{};
};

}  // namespace libpar::host
