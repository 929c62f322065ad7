#include "host/segments/segments.h"

namespace libpar::host {

Segments::Segments(const Host& host, const par_array& offsets, size_t element_cost)
    : SegmentLoad(host, index_at(offsets, offsets.size - 1) - index_at(offsets, 0) + offsets.size - 1,
                  element_cost),
      offsets_(offsets) {}

size_t Segments::first_segment_from(size_t work) const {
    const uint64_t start = index_at(offsets_, 0);
    size_t low = 0;
    for (size_t high = offsets_.size - 1; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (index_at(offsets_, middle) - start + middle < work) {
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
    team().for_each(items(), [&](size_t item, uint32_t /*worker*/) {
        uint64_t own = 0;
        for_each_bounds(item, [&](const SegmentBatch& batch) {
            for (size_t j = 0; j < batch.count(); ++j) own = std::max<uint64_t>(own, batch.segment(j).count);
        });
        improve(longest, own, std::greater());
    });
    return longest;
}

}  // namespace libpar::host
