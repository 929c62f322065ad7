// One thread's share of an MSD partition pass: it histograms a contiguous stripe, and later scatters it.
#pragma once

#include "host/simd/distribute.h"
#include "host/sort/buckets.h"

namespace libpar::host {

class StripePartitioner {
public:
    StripePartitioner(Arena& arena, const SortJob& job, size_t most_buckets);

    // Sets counts[bucket] to the number of the stripe's keys in each bucket.
    void count(SortBuffer buffer, Span stripe, const Buckets& buckets, size_t* counts) const;

    // Scatters the stripe stably to the next buffer, where its part of each bucket begins at starts[bucket].
    void move_to_buckets(SortBuffer buffer, Span stripe, const Buckets& buckets, const size_t* starts) const;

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
