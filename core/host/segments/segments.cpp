#include "host/segments/segments.h"

namespace libpar::host {

void check_offsets(const Host& host, const Request& request, const par_array& offsets) {
    const uint64_t shortest = allows_empty_segments(request) ? 0 : 1;
    const uint64_t limit = request.size;
    if (index_at(offsets, 0) > limit) throw FaultSite(request).error(0);
    check_batches(host, request, offsets.size - 1, [&](Span batch) {
        WordBatch bounds;
        load_indices(subarray(offsets, batch.first, batch.count + 1), bounds.data());
        // Some term has its top bit set for a bad offset, and this needs no 64-bit comparison.
        uint64_t signs = 0;
        for (size_t j = 1; j <= batch.count; ++j)
            signs |= bounds[j] | (limit - bounds[j]) | (bounds[j] - bounds[j - 1] - shortest);
        for (size_t j = 1; static_cast<int64_t>(signs) < 0 && j <= batch.count; ++j) {
            const FaultCode code = fault_at(batch.first + j);
            if (bounds[j] > limit || bounds[j] < bounds[j - 1]) return code;
            if (bounds[j] - bounds[j - 1] < shortest) return code + 1;
        }
        return kNoFault;
    });
}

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

Span Segments::elements_of(size_t segment) const {
    const uint64_t first = index_at(offsets, segment);
    return {first, index_at(offsets, segment + 1) - first};
}

}  // namespace libpar::host
