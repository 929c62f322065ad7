#include "host/sort/word_sort.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "host/simd/quicksort.h"

namespace libpar::host {
namespace {

// With this few distinct keys vqsort needs few passes, and a counting sort would stall on its counters.
constexpr size_t kMostKeysForQuicksort = 4;

// Whether a small sample shows that one cell of the range has nine times its share, so bins would overflow.
template <class Word>
bool looks_skewed(const Word* words, size_t count, Word highest) {
    constexpr size_t kSamples = 32;
    constexpr unsigned kCellBits = 5;
    constexpr uint8_t kTooMany = 9;
    const auto shift = static_cast<unsigned>(std::bit_width(static_cast<Word>(highest >> kCellBits)));
    std::array<uint8_t, size_t{1} << kCellBits> cells{};
    for (size_t j = 0; j < kSamples; ++j) ++cells[words[j * (count / kSamples)] >> shift];
    return *std::ranges::max_element(cells) >= kTooMany;
}

// A stable counting sort. `room` has space for the words, and a counter for each key.
template <class Word>
void counting_sort_by_key(Word* __restrict words, size_t count, WordLayout layout, std::byte* room) {
    Word* __restrict const copy = std::copy_n(words, count, reinterpret_cast<Word*>(room)) - count;
    auto* __restrict const places = reinterpret_cast<uint32_t*>(copy + count);
    std::fill_n(places, layout.highest_key + 1, 0);
    for (size_t j = 0; j < count; ++j) ++places[copy[j] >> layout.index_bits];
    std::exclusive_scan(places, places + layout.highest_key + 1, places, uint32_t{0});
    for (size_t j = 0; j < count; ++j) words[places[copy[j] >> layout.index_bits]++] = copy[j];
}

}  // namespace

WordSorter::WordSorter(Arena& arena, size_t capacity, size_t word_size, InstructionSet instruction_set)
    : words_(arena.take((capacity + kSlotsPerBin) * word_size)),
      memory_(arena, capacity, word_size, instruction_set) {}

template <class Word>
void WordSorter::sort(size_t count, WordLayout layout, const PrefetchRanges& upcoming) const {
    Word* const all = words<Word>();
    const BinSorts<Word>& sorts = bin_sorts<Word>(memory_.instruction_set);
    const auto highest = static_cast<Word>(((layout.highest_key + 1) << layout.index_bits) - 1);
    if (layout.highest_key < count) {
        if (layout.index_bits != 0) return counting_sort_by_key(all, count, layout, workspace());
        if (layout.highest_key >= kMostKeysForQuicksort)
            return sorts.by_counting(all, count, highest, reinterpret_cast<uint32_t*>(workspace()));
    } else if (count >= (sizeof(Word) == 4 ? kFewestBinnedWords32 : kFewestBinnedWords64) &&
               sorts.by_bins != nullptr && !looks_skewed(all, count, highest) &&
               sorts.by_bins(all, count, highest, memory_, upcoming)) {
        return;
    }
    quicksort(memory_.instruction_set, all, count);
}

template void WordSorter::sort<uint32_t>(size_t, WordLayout, const PrefetchRanges&) const;
template void WordSorter::sort<uint64_t>(size_t, WordLayout, const PrefetchRanges&) const;

}  // namespace libpar::host
