// Distribution sorts for evenly spread unsigned words that fit in the cache. They move each word once.
#pragma once

#include <cstddef>

#include "host/runtime/arena.h"
#include "host/runtime/instruction_set.h"
#include "host/runtime/prefetcher.h"

namespace libpar::host {

// A bin's capacity is the size of the sorting network. Its average load is lower, so that few bins overflow.
inline constexpr size_t kSlotsPerBin = 16;
inline constexpr size_t kWordsPerBin = 10;

// The workspace for sorting up to `capacity` words.
struct BinMemory {
    BinMemory(Arena& arena, size_t capacity, size_t word_size, InstructionSet set);

    InstructionSet instruction_set;
    std::byte* slots;  // room for over one and a half times the words
    std::byte* cursors;
    std::byte* overflow;
};

// No word may exceed `highest`, and there must be room for kSlotsPerBin more words after the last.
template <class Word>
struct BinSorts {
    // Scatters the words into bins, and sorts one bin in each SIMD lane by a sorting network. It needs more
    // possible values than words. If too many overflow, it returns false and leaves the words unchanged.
    bool (*by_bins)(Word* words, size_t count, Word highest, const BinMemory& memory,
                    const PrefetchRanges& upcoming);
    // A counting sort, with one of `counters` for each value.
    void (*by_counting)(Word* words, size_t count, Word highest, uint32_t* counters);
};

// by_bins is null where there are no vectors.
template <class Word>
const BinSorts<Word>& bin_sorts(InstructionSet instruction_set);

}  // namespace libpar::host
