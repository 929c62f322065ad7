#include <bit>

#include "host/move/copy.h"
#include "host/move/move.h"
#include "host/segments/segmented.h"
#include "host/segments/segments.h"
#include "host/simd/keys.h"
#include "host/simd/segment_sort.h"
#include "host/sort/sort.h"

namespace libpar::host {
namespace {

// A network's last lanes may be idle, which matters less in a longer batch.
constexpr size_t kLongerBatch = 4;

class SegmentSorter {
public:
    SegmentSorter(Arena& arena, const Host& host, const Sort& sort)
        : capacity(std::min(kLongerBatch * batch_capacity(widest_element(sort.keys, sort.values)),
                            sort.keys.size + 1)),
          longest_batched(std::min(capacity, kLongestBatchedSort)),
          sort_(sort),
          instruction_set_(host.instruction_set),
          kernels_(key_kernels(host.instruction_set, sort.keys.type())),
          words_(arena.take<uint64_t>(capacity + kTileRows)),
          sorted_(arena.take<uint64_t>(capacity + kTileRows)),
          copy_(arena.take(capacity * widest_element(sort.keys, sort.values))) {}

    void handle(const SegmentBatch& batch) const {
        const Span elements = batch.elements();
        if (elements.count == 0) return;
        const par_array key_array = subarray(sort_.keys.array(), elements);
        const Keys keys{packed_elements(key_array, copy_), elements.count, sort_.order};
        if (!sort_.values && !kernels_.encode(keys, 0, words_)) {
            size_of(key_array.type) == sizeof(uint64_t) ? sort_words<uint64_t>(batch)
                                                        : sort_words<uint32_t>(batch);
            kernels_.decode(sorted_, keys.count, 0, keys.order,
                            is_packed(key_array) ? element(key_array, 0) : copy_);
            if (!is_packed(key_array))
                copy_elements(packed_array(copy_, keys.count, key_array.type), key_array);
            return;
        }
        find_order(keys, batch);
        for (const Sink* sink : {&sort_.keys, &sort_.values}) {
            for (const par_array& column : sink->columns) {
                const par_array unsorted = packed_array(copy_, elements.count, column.type);
                copy_elements(subarray(column, elements), unsorted);
                gather_elements(unsorted, sorted_, subarray(column, elements));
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
    template <class Word>
    void sort_words(const SegmentBatch& batch) const {
        segment_sort_kernel<Word>(instruction_set_)(reinterpret_cast<const Word*>(words_), batch.bounds,
                                                    reinterpret_cast<Word*>(sorted_));
    }

    // Leaves the keys' positions in sorted_. A word has a key's rank above its position, which keeps the sort
    // stable.
    void find_order(Keys keys, const SegmentBatch& batch) const {
        const RankRange ranks = kernels_.range(keys);
        const auto index_bits = static_cast<unsigned>(std::bit_width(keys.count - 1));
        const unsigned dropped_bits =
            std::max<unsigned>(std::bit_width(ranks.high - ranks.low) + index_bits, 64) - 64;
        const uint64_t index_mask = (uint64_t{1} << index_bits) - 1;
        kernels_.tag(keys, {ranks, dropped_bits}, index_bits, words_);
        sort_words<uint64_t>(batch);
        if (dropped_bits != 0) break_ties(keys, batch, index_mask);
        for (uint64_t& word : std::span(sorted_, keys.count)) word &= index_mask;
    }

    // This is for the rare segment whose keys differ only in the bits that the words had no room for.
    void break_ties(Keys keys, const SegmentBatch& batch, uint64_t index_mask) const {
        kernels_.ranks(keys, words_);
        const auto full_key = [&](uint64_t word) { return std::pair(words_[word & index_mask], word); };
        for (size_t index = 0; index < batch.count(); ++index) {
            const std::span words(sorted_ + batch.segment(index).first, batch.segment(index).count);
            if (!std::ranges::is_sorted(words, {}, full_key)) std::ranges::sort(words, {}, full_key);
        }
    }

    const Sort& sort_;
    InstructionSet instruction_set_;
    const KeyKernels& kernels_;
    uint64_t* words_;
    uint64_t* sorted_;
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
