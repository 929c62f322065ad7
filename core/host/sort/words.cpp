// Two counting passes sort on the top log2(count) + 7 bits or so, which leaves few ties. An insertion
// pass settles those, and vqsort takes over wherever the words turn out to be too crowded.
#include "host/sort/words.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "host/simd/quicksort.h"

namespace libpar::host {
namespace {

// The counters of a wider digit, and the lines that it writes to, would not fit in L1.
constexpr unsigned kWidestDigit = 11;
// With this many bits beyond log2(count), about one word in 128 ties with another.
constexpr unsigned kExtraBits = 7;
// Beyond this many words that tie with a typical one, or moves for each word, vqsort is faster.
constexpr double kMostExpectedTies = 1.0;
constexpr size_t kMostMovesPerWord = 2;

struct Digit {
    unsigned shift;
    unsigned bits;
    uint32_t* counters;

    size_t size() const { return size_t{1} << bits; }
};

// Turns counts into first places. Returns the chance that two of the words share the digit.
double counts_to_places(const Digit& digit, size_t count) {
    uint32_t place = 0;
    uint64_t squares = 0;
    for (uint32_t* counter = digit.counters; counter != digit.counters + digit.size(); ++counter) {
        const uint32_t own = std::exchange(*counter, place);
        place += own;
        squares += uint64_t{own} * own;
    }
    return static_cast<double>(squares - count) / static_cast<double>(count * count);
}

template <class Word>
void count_digits(const Word* __restrict words, size_t count, const Digit& low, const Digit& high) {
    uint32_t* __restrict low_counters = low.counters;
    uint32_t* __restrict high_counters = high.counters;
    std::fill_n(low_counters, low.size(), 0);
    std::fill_n(high_counters, high.size(), 0);
    const unsigned low_shift = low.shift;
    const unsigned high_shift = high.shift;
    const size_t mask = low.size() - 1;
#pragma GCC unroll 4
    for (size_t j = 0; j < count; ++j) {
        const Word word = words[j];
        ++low_counters[(word >> low_shift) & mask];
        ++high_counters[word >> high_shift];
    }
}

template <class Word>
void move_by_digit(const Word* __restrict from, size_t count, const Digit& digit, Word* __restrict to) {
    uint32_t* __restrict places = digit.counters;
    const unsigned shift = digit.shift;
    const size_t mask = digit.size() - 1;
#pragma GCC unroll 4
    for (size_t j = 0; j < count; ++j) {
        const Word word = from[j];
        to[places[(word >> shift) & mask]++] = word;
    }
}

// False if it gave up, with the words in some order.
template <class Word>
bool insert_strays(Word* words, size_t count) {
    size_t moves = 0;
    for (size_t j = 1; j < count; ++j) {
        const Word word = words[j];
        if (words[j - 1] <= word) [[likely]] {
            continue;
        }
        size_t place = j;
        for (; place > 0 && words[place - 1] > word; --place) words[place] = words[place - 1];
        words[place] = word;
        moves += j - place;
        if (moves > kMostMovesPerWord * count) return false;
    }
    return true;
}

}  // namespace

WordSorter::WordSorter(Arena& arena, size_t capacity, size_t word_size, InstructionSet instruction_set)
    : instruction_set_(instruction_set),
      words_(arena.take(capacity * word_size)),
      spare_(arena.take(capacity * word_size)),
      counters_(arena.take<uint32_t>(capacity < kFewestRadixWords64 ? 0 : size_t{2} << kWidestDigit)) {}

template <class Word>
void WordSorter::sort(Word* range, size_t count, BitRange key) const {
    static_assert(kFewestRadixWords64 <= kFewestRadixWords32);
    if (count < (sizeof(Word) == 4 ? kFewestRadixWords32 : kFewestRadixWords64))
        return quicksort(instruction_set_, range, count);

    const unsigned key_bits = key.high - key.low;
    // A few more bits are cheaper than the insertion pass that they make needless.
    const unsigned wanted_bits = static_cast<unsigned>(std::bit_width(count)) + kExtraBits;
    const bool takes_all = key_bits <= std::min(wanted_bits + 2, 2 * kWidestDigit);
    const unsigned bits = takes_all ? key_bits : std::min(wanted_bits, 2 * kWidestDigit);
    const Digit low{key.high - bits, bits / 2, counters_};
    const Digit high{low.shift + low.bits, bits - low.bits, counters_ + (size_t{1} << kWidestDigit)};

    count_digits(range, count, low, high);
    const double ties =
        static_cast<double>(count) * counts_to_places(low, count) * counts_to_places(high, count);
    if (takes_all || ties <= kMostExpectedTies) {
        auto* spare = reinterpret_cast<Word*>(spare_);
        move_by_digit(range, count, low, spare);
        move_by_digit(spare, count, high, range);
        if (takes_all || insert_strays(range, count)) return;
    }
    quicksort(instruction_set_, range, count);
}

template void WordSorter::sort(uint32_t*, size_t, BitRange) const;
template void WordSorter::sort(uint64_t*, size_t, BitRange) const;

}  // namespace libpar::host
