#include "host/segments/segments.h"

namespace libpar::host {

Segments::Segments(const Host& host, const par_array& its_offsets, size_t element_cost)
    : offsets(its_offsets),
      work_(index_at(offsets, offsets.size - 1) - index_at(offsets, 0) + offsets.size - 1),
      team_(team_for_traffic(host, work_, element_cost)) {}

size_t Segments::first_segment_from(size_t work) const {
    const uint64_t start = index_at(offsets, 0);
    size_t low = 0;
    for (size_t high = offsets.size - 1; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (index_at(offsets, middle) - start + middle < work) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

Span Segments::segments_of(size_t item) const {
    const size_t first = first_segment_from(item * kItemElements);
    return {first, first_segment_from((item + 1) * kItemElements) - first};
}

size_t Segments::longest() const {
    std::atomic<uint64_t> longest = 0;
    team_.for_each_piece(offsets.size - 1, kItemElements, [&](Span item, uint32_t /*worker*/) {
        uint64_t own = 0;
        for_each_batch(item, [&](Span batch) {
            WordBatch bounds;
            load_indices(subarray(offsets, batch.first, batch.count + 1), bounds.data());
            for (size_t j = 0; j < batch.count; ++j) own = std::max(own, bounds[j + 1] - bounds[j]);
        });
        for (uint64_t known = longest; own > known && !longest.compare_exchange_weak(known, own);) {
        }
    });
    return longest;
}

Span Segments::elements_of(size_t segment) const {
    const uint64_t first = index_at(offsets, segment);
    return {first, index_at(offsets, segment + 1) - first};
}

}  // namespace libpar::host
