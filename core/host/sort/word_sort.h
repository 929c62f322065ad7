// Sorts unsigned words that fit in the cache on one thread, by counting sort, bin sort or vqsort.
#pragma once

#include "host/simd/bin_sort.h"

namespace libpar::host {

// Each word packs a key of at most `highest_key` above `index_bits` bits that hold its original index.
struct WordLayout {
    uint64_t highest_key;
    unsigned index_bits;
};

class WordSorter {
public:
    WordSorter(Arena& arena, size_t capacity, size_t word_size, InstructionSet instruction_set);

    template <class Word>
    Word* words() const {
        return reinterpret_cast<Word*>(words_);
    }

    // This is as large as words(), and callers may use it between sorts.
    std::byte* workspace() const { return memory_.slots; }

    // Sorts the first `count` of words().
    template <class Word>
    void sort(size_t count, WordLayout layout, const PrefetchRanges& upcoming) const;

private:
    std::byte* words_;
    BinMemory memory_;
};

}  // namespace libpar::host
