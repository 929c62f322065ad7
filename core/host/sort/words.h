#pragma once

#include "host/arena.h"
#include "host/instruction_set.h"

namespace libpar::host {

// Bits of a word, from `low` up to but not including `high`.
struct BitRange {
    unsigned low;
    unsigned high;
};

// Sorts unsigned words that fit in the cache, on one thread.
class WordSorter {
public:
    WordSorter(Arena& arena, size_t capacity, size_t word_size, InstructionSet instruction_set);

    template <class Word>
    Word* words() const {
        return reinterpret_cast<Word*>(words_);
    }

    // As large as words(), and free between sorts.
    std::byte* spare() const { return spare_; }

    // `range` is part of words(). Its words are 0 above `key`, and those with equal keys are in order.
    template <class Word>
    void sort(Word* range, size_t count, BitRange key) const;

private:
    InstructionSet instruction_set_;
    std::byte* words_;
    std::byte* spare_;
    uint32_t* counters_;
};

}  // namespace libpar::host
