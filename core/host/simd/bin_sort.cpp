#include "host/simd/bin_sort.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "host/simd/dispatch.h"
#include "host/simd/quicksort.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "host/simd/bin_sort.cpp"
#include <hwy/foreach_target.h>

#include "host/simd/sorting_network-inl.h"

HWY_BEFORE_NAMESPACE();
namespace libpar::host::HWY_NAMESPACE {
namespace {

// The scatter checks for overflow, and prefetches, once in this many words.
constexpr size_t kWordsPerStep = 64;

// A row of bins is an odd number of the widest vectors, so that the rows map to different cache sets.
constexpr size_t bins_for(size_t count) { return (count / (kWordsPerBin * kSlotsPerBin) | 1) * kSlotsPerBin; }

// Evenly spread words overflow only towards the end, and few do.
constexpr size_t most_overflow(size_t scattered) { return scattered / 16; }

#if HWY_TARGET != HWY_SCALAR

// Maps the words up to `highest` to equal-width bins. It uses floats, which all vector units can multiply.
class BinOf {
public:
    HWY_INLINE BinOf(uint64_t highest, size_t bins)
        : shift_(std::bit_width(highest >> kExactBits)),
          scale_((static_cast<float>(bins) - kMargin) / static_cast<float>((highest >> shift_) + 1)) {}

    template <class Word>
    HWY_INLINE uint32_t operator()(Word word) const {
        return static_cast<int32_t>(static_cast<float>(static_cast<int32_t>(word >> shift_)) * scale_);
    }

private:
    static constexpr unsigned kExactBits = 23;
    // This exceeds the rounding error, so no word lands beyond the last bin.
    static constexpr float kMargin = 0.125F;

    unsigned shift_;
    float scale_;
};

// The slots are a matrix with a column for each bin, so a vector holds one slot of neighbouring bins. The
// rows fill at about the same pace, and only the few that are filling need be in L1.
template <class Word>
class BinSort {
public:
    HWY_INLINE BinSort(Word* words, size_t count, Word highest, const BinMemory& memory)
        : instruction_set_(memory.instruction_set),
          words_(words),
          count_(count),
          bins_(bins_for(count)),
          bin_of_(highest, bins_),
          slots_(reinterpret_cast<Word*>(memory.slots)),
          cursors_(reinterpret_cast<Word*>(memory.cursors)),
          overflow_(reinterpret_cast<Word*>(memory.overflow)) {}

    HWY_INLINE bool run(const PrefetchRanges& upcoming) {
        if (!scatter(upcoming)) return false;
        sort_bins();
        merge_overflow();
        return true;
    }

private:
    using Signed = std::make_signed_t<Word>;

    // A cursor is the index of its bin's next slot. It keeps counting after the bin is full.
    HWY_NOINLINE bool scatter(const PrefetchRanges& upcoming) {
        Word* __restrict const slots = slots_;
        Word* __restrict const cursors = cursors_;
        const auto row = static_cast<Word>(bins_);
        const auto end = static_cast<Word>(bins_ * kSlotsPerBin);
        const BinOf bin_of = bin_of_;
        for (Word bin = 0; bin < row; ++bin) cursors[bin] = bin;

        Word* spilled = overflow_;
        const auto claim = [&](size_t bin) { return std::exchange(cursors[bin], cursors[bin] + row); };
        const auto put = [&](Word word, Word slot) {
            if (HWY_LIKELY(slot < end)) {
                slots[slot] = word;
            } else {
                *spilled++ = word;
            }
        };
        const size_t steps = count_ / kWordsPerStep;
        Prefetcher prefetcher(upcoming, steps);
        const Word* word = words_;
        for (size_t step = 0; step < steps; ++step, word += kWordsPerStep) {
            prefetcher.step();
            std::array<uint32_t, kWordsPerStep> places;
#pragma omp simd
            for (size_t j = 0; j < kWordsPerStep; ++j) places[j] = bin_of(word[j]);
                // Stores that miss L1 are serialised, whereas prefetches overlap.
#pragma GCC unroll 8
            for (uint32_t& place : places) __builtin_prefetch(slots + (place = claim(place)));
#pragma GCC unroll 8
            for (size_t j = 0; j < kWordsPerStep; ++j) put(word[j], places[j]);
            if (static_cast<size_t>(spilled - overflow_) > most_overflow(word - words_)) return false;
        }
        for (; word != words_ + count_; ++word) put(*word, claim(bin_of(*word)));
        overflow_count_ = spilled - overflow_;
        return true;
    }

    // Writes each bin as a sorted run, with room for its overflow, and turns its cursor into the run's start.
    HWY_NOINLINE void sort_bins() const {
        // The lanes are signed, since x86 compares 64-bit lanes only as signed.
        const hn::CappedTag<Signed, kSlotsPerBin> d;
        constexpr size_t kLanes = hn::MaxLanes(d);
        constexpr size_t kVectorsPerBin = kSlotsPerBin / kLanes;
        const auto sign = hn::Set(d, std::numeric_limits<Signed>::min());
        const auto padding = hn::Set(d, std::numeric_limits<Signed>::max());
        const size_t row = bins_;
        const auto row_length = hn::Set(d, static_cast<Signed>(row));
        // Multiplying by this fixed-point reciprocal divides a multiple of the row's length exactly.
        const uint64_t reciprocal = divide_up(uint64_t{1} << 32, row);
        const auto* const slots = reinterpret_cast<const Signed*>(slots_);
        auto* __restrict const out = reinterpret_cast<Signed*>(words_);
        auto* __restrict const cursors = reinterpret_cast<Signed*>(cursors_);

        size_t start = 0;
        for (size_t first = 0; first < row; first += kLanes) {
            const auto filled =
                hn::Sub(hn::Load(d, cursors + first), hn::Iota(d, static_cast<Signed>(first)));
            hn::Store(filled, d, cursors + first);
            Rows<decltype(d), kSlotsPerBin> rows;
            auto before = hn::Zero(d);
#pragma GCC unroll 16
            for (size_t slot = 0; slot < kSlotsPerBin; ++slot, before = hn::Add(before, row_length)) {
                const auto held = hn::Xor(hn::Load(d, slots + slot * row + first), sign);
                rows.at[slot] = hn::IfThenElse(hn::Lt(before, filled), held, padding);
            }
            rows.sort_columns();
            rows.transpose();
#pragma GCC unroll 16
            for (size_t lane = 0; lane < kLanes; ++lane) {
#pragma GCC unroll 8
                for (size_t k = 0; k < kVectorsPerBin; ++k)
                    hn::StoreU(hn::Xor(rows.at[lane * kVectorsPerBin + k], sign), d,
                               out + start + k * kLanes);
                start += std::exchange(cursors[first + lane], start) * reciprocal >> 32;
            }
        }
    }

    HWY_NOINLINE void merge_overflow() const {
        if (overflow_count_ > 1) quicksort(instruction_set_, overflow_, overflow_count_);
        for (size_t first = 0, end = 0; first < overflow_count_; first = end) {
            const size_t bin = bin_of_(overflow_[first]);
            while (end < overflow_count_ && bin_of_(overflow_[end]) == bin) ++end;
            Word* const run = words_ + cursors_[bin];
            for (size_t held = kSlotsPerBin, left = end - first; left != 0;) {
                Word& last = run[held + left - 1];
                last = held != 0 && run[held - 1] > overflow_[first + left - 1] ? run[--held]
                                                                                : overflow_[first + --left];
            }
        }
    }

    InstructionSet instruction_set_;
    Word* words_;
    size_t count_;
    size_t bins_;
    BinOf bin_of_;
    Word* slots_;
    Word* cursors_;
    Word* overflow_;
    size_t overflow_count_ = 0;
};

template <class Word>
bool sort_by_bins(Word* words, size_t count, Word highest, const BinMemory& memory,
                  const PrefetchRanges& upcoming) {
    return BinSort<Word>(words, count, highest, memory).run(upcoming);
}

#endif

template <class Word>
void sort_by_counting(Word* __restrict words, size_t count, Word highest, uint32_t* __restrict counters) {
    std::fill_n(counters, highest + 1, 0);
#pragma GCC unroll 8
    for (size_t j = 0; j < count; ++j) ++counters[words[j]];
    // Whole vectors are stored, so that short runs need no branch. The next run overwrites the excess.
    const hn::CappedTag<Word, kSlotsPerBin> d;
    Word* out = words;
    for (Word value = 0; value <= highest; ++value) {
        Word* const end = out + counters[value];
        do {
            for (size_t k = 0; k < kSlotsPerBin; k += hn::Lanes(d)) hn::StoreU(hn::Set(d, value), d, out + k);
            out += kSlotsPerBin;
        } while (out < end);
        out = end;
    }
}

template <class Word>
constexpr BinSorts<Word> kBinSorts {
#if HWY_TARGET != HWY_SCALAR
    .by_bins = &sort_by_bins<Word>,
#endif
    .by_counting = &sort_by_counting<Word>
};

}  // namespace
}  // namespace libpar::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace libpar::host {

using HWY_NAMESPACE::bins_for, HWY_NAMESPACE::most_overflow, HWY_NAMESPACE::kWordsPerStep;

BinMemory::BinMemory(Arena& arena, size_t capacity, size_t word_size, InstructionSet set)
    : instruction_set(set),
      slots(arena.take(std::max(bins_for(capacity) * kSlotsPerBin, capacity * 3 / 2 + 1) * word_size)),
      cursors(arena.take(bins_for(capacity) * word_size)),
      overflow(arena.take((most_overflow(capacity) + 2 * kWordsPerStep) * word_size)) {}

template <class Word>
const BinSorts<Word>& bin_sorts(InstructionSet instruction_set) {
    static constexpr auto kTables = LIBPAR_PER_INSTRUCTION_SET(kBinSorts<Word>);
    return *kTables[instruction_set];
}

template const BinSorts<uint32_t>& bin_sorts(InstructionSet);
template const BinSorts<uint64_t>& bin_sorts(InstructionSet);

}  // namespace libpar::host
#endif
