// Sorts of words that fit in the cache, which move each word once. They suit evenly spread words.
#pragma once

#include <cstddef>

#include "host/runtime/arena.h"
#include "host/runtime/instruction_set.h"
#include "host/runtime/prefetcher.h"

namespace libpar::host {

// Words a bin: the most that its slots hold, and how many it is meant to get.
inline constexpr size_t kSlotsPerBin = 16;
inline constexpr size_t kWordsPerBin = 10;

// For up to `capacity` words.
struct BinMemory {
    BinMemory(Arena& arena, size_t capacity, size_t word_size, InstructionSet set);

    InstructionSet instruction_set;
    std::byte* slots;  // room for over one and a half times the words
    std::byte* cursors;
    std::byte* overflow;
};

// No word is above `highest`, and there is room for kSlotsPerBin more after them.
template <class Word>
struct BinSorts {
    // Deals the words into bins, and sorts a vector of bins at a time by a network. It needs more possible
    // values than words. False if too many bins overflow; the words are then as they were.
    bool (*by_bins)(Word* words, size_t count, Word highest, const BinMemory& memory,
                    const PrefetchRanges& upcoming);
    // Counts each value in `counters`, and writes them out again.
    void (*by_counting)(Word* words, size_t count, Word highest, uint32_t* counters);
};

// by_bins is null where there are no vectors.
template <class Word>
const BinSorts<Word>& bin_sorts(InstructionSet instruction_set);

}  // namespace libpar::host
