#include "host/move/copy.h"
#include "host/move/move.h"
#include "host/segments/segmented.h"
#include "host/segments/segments.h"
#include "host/simd/keys.h"
#include "host/sort/sort.h"

namespace libpar::host {
namespace {

// A rank sort: a key's place is the number of keys that go before it. That is quadratic, but has no branches.
void order_by_counting(const uint64_t* ranks, Span segment, uint64_t* order) {
    for (size_t j = segment.first; j < segment.end(); ++j) {
        const uint64_t rank = ranks[j];
        size_t place = segment.first;
        for (size_t k = segment.first; k < segment.end(); ++k)
            place += (ranks[k] < rank) | ((ranks[k] == rank) & (k < j));
        order[place] = j;
    }
}

class SegmentSorter {
public:
    SegmentSorter(Arena& arena, const Host& host, const Sort& sort)
        : capacity(batch_capacity(widest_element(sort.keys, sort.values))),
          longest_batched(std::min(capacity, kLongestBatchedSort)),
          sort_(sort),
          kernels_(key_kernels(host.instruction_set, sort.keys.type())),
          ranks_(arena.take<uint64_t>(capacity)),
          order_(arena.take<uint64_t>(capacity)),
          copy_(arena.take(capacity * widest_element(sort.keys, sort.values))) {}

    void handle(const SegmentBatch& batch) const {
        const Span elements = batch.elements();
        if (elements.count == 0) return;
        kernels_.ranks(
            {packed_elements(subarray(sort_.keys.array(), elements), copy_), elements.count, sort_.order},
            ranks_);
        for (size_t index = 0; index < batch.count(); ++index)
            order_by_counting(ranks_, batch.segment(index), order_);
        for (const Sink* sink : {&sort_.keys, &sort_.values}) {
            for (const par_array& column : sink->columns) {
                const par_array unsorted = packed_array(copy_, elements.count, column.type);
                copy_elements(subarray(column, elements), unsorted);
                gather_elements(unsorted, order_, subarray(column, elements));
            }
        }
    }

    static void handle_whole(const Host& host, const Sort& sort, size_t /*segment*/, Span elements) {
        const par_array keys = subarray(sort.keys.array(), elements);
        const par_array values = sort.values ? subarray(sort.values.array(), elements) : par_array{};
        key_sort(host, {.keys = keys, .values = sort.values ? Sink(values) : Sink(), .order = sort.order});
    }

    const size_t capacity;
    const size_t longest_batched;

private:
    const Sort& sort_;
    const KeyKernels& kernels_;
    uint64_t* ranks_;
    uint64_t* order_;
    std::byte* copy_;
};

}  // namespace

void segmented_sort(const Host& host, const Sort& sort) {
    check_data(host, *sort.data_check());
    const Segments segments(host, sort.offsets.array(), kBytesPerThread / kSortElementsPerThread);
    // Keys without values need no reserve, since they can be sorted in place.
    for_each_segment<SegmentSorter>(host, sort, segments,
                                    sort.values ? most_sort_scratch(host, sort, segments.longest()) : 0);
}

}  // namespace libpar::host
