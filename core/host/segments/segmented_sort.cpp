#include "host/move/copy.h"
#include "host/runtime/catalogue.h"
#include "host/segments/segments.h"
#include "host/simd/keys.h"

namespace libpar::host {
namespace {

// A key's place is the number that go before it. That takes a square of comparisons, but no branch on them.
void order_by_counting(const uint64_t* ranks, Span segment, uint64_t* order) {
    for (size_t j = segment.first; j < segment.end(); ++j) {
        const uint64_t rank = ranks[j];
        size_t place = segment.first;
        for (size_t k = segment.first; k < segment.end(); ++k)
            place += (ranks[k] < rank) | ((ranks[k] == rank) & (k < j));
        order[place] = j;
    }
}

class Sorter {
public:
    Sorter(Arena& arena, const Host& host, const Request& request)
        : capacity(batch_capacity(widest_type(request.outputs))),
          longest_batched(std::min(capacity, kLongestBatchedSort)),
          request_(request),
          kernels_(key_kernels(host.instruction_set, request.outputs[0].type)),
          ranks_(arena.take<uint64_t>(capacity)),
          order_(arena.take<uint64_t>(capacity)),
          copy_(arena.take(capacity * size_of(widest_type(request.outputs)))) {}

    void handle(const SegmentBatch& batch) const {
        const Span elements = batch.elements();
        if (elements.count == 0) return;
        kernels_.ranks(
            {packed_elements(subarray(request_.outputs[0], elements), copy_), elements.count, request_.order},
            ranks_);
        for (size_t index = 0; index < batch.count(); ++index)
            order_by_counting(ranks_, batch.segment(index), order_);
        for (const par_array& column : request_.outputs) {
            const par_array unsorted = packed_array(copy_, elements.count, column.type);
            copy_elements(subarray(column, elements), unsorted);
            gather_elements(unsorted, order_, subarray(column, elements));
        }
    }

    static void handle_whole(const Host& host, const Request& request, size_t /*segment*/, Span elements) {
        const std::array columns{subarray(request.outputs.front(), elements),
                                 subarray(request.outputs.back(), elements)};
        key_sort(host, {.algorithm = Algorithm::kSort,
                        .size = elements.count,
                        .outputs = std::span(columns).first(request.outputs.size()),
                        .order = request.order});
    }

    const size_t capacity;
    const size_t longest_batched;

private:
    const Request& request_;
    const KeyKernels& kernels_;
    uint64_t* ranks_;
    uint64_t* order_;
    std::byte* copy_;
};

}  // namespace

void segmented_sort(const Host& host, const Request& request) {
    const par_array& offsets = request.inputs[0];
    check_offsets(host, request, offsets);
    for_each_segment<Sorter>(host, request,
                             Segments(host, offsets, kBytesPerThread / kSortElementsPerThread));
}

}  // namespace libpar::host
