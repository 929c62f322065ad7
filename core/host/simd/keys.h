// SIMD loops over sort keys. A key's rank is its order-preserving unsigned encoding: see support/key_order.h.
#pragma once

#include <bit>
#include <cstddef>

#include "host/runtime/instruction_set.h"
#include "par/sort.h"

namespace libpar::host {

// Both ends are included.
struct RankRange {
    uint64_t low;
    uint64_t high;
};

// Splits a range of ranks into bins of 2^shift ranks. A rank outside it is clamped to the nearer end.
struct Binning {
    RankRange range;
    unsigned shift;

    uint64_t bin_of(uint64_t rank) const { return (rank - range.low) >> shift; }
    size_t bin_count() const { return ((range.high - range.low) >> shift) + 1; }
};

// Bins that widen in proportion to their distance from the centre, as the gaps between floats do.
struct LogBinning {
    RankRange range;
    uint64_t centre;
    unsigned shift;

    // It is monotone: the bits of distance + 1 as a double, which is put together without a conversion.
    [[gnu::always_inline]] static uint64_t logarithm(uint64_t distance) {
        constexpr auto kLowBase = std::bit_cast<uint64_t>(0x1p52);
        constexpr auto kHighBase = std::bit_cast<uint64_t>(0x1p84);
        const double high = std::bit_cast<double>(distance >> 32 | kHighBase) - 0x1p84;
        const double low = std::bit_cast<double>((distance & UINT32_MAX) | kLowBase) - (0x1p52 - 1);
        return std::bit_cast<uint64_t>(high + low) - std::bit_cast<uint64_t>(1.0);
    }

    [[gnu::always_inline]] uint64_t bin_of(uint64_t rank) const {
        const uint64_t capped = rank > range.high ? range.high : rank;
        const uint64_t inside = rank < range.low ? range.low : capped;
        const uint64_t steps = logarithm(inside < centre ? centre - inside : inside - centre) >> shift;
        return (logarithm(centre - range.low) >> shift) + (inside < centre ? 0 - steps : steps);
    }

    size_t bin_count() const { return bin_of(range.high) + 1; }
    uint64_t octave_of(uint64_t rank) const {
        return std::bit_width(rank < centre ? centre - rank : rank - centre);
    }
};

// A float's bin is (key - origin) * scale, clamped between 0 and `last`. NaNs go to `last`.
struct ValueBinning {
    double origin;
    double scale;  // negative for a descending order
    uint32_t last;
};

// Packed keys.
struct Keys {
    const std::byte* data;
    size_t count;
    par_order order;
};

// A "word" is a u64 for 8-byte keys and a u32 for the others.
struct KeyKernels {
    uint64_t (*rank)(const std::byte* key, par_order order);
    RankRange (*range)(Keys keys);
    // Gives the lowest rank in each block of that length.
    void (*lowest_of_blocks)(Keys keys, size_t length, uint64_t* lowest);
    // Counts the keys that rank above their successor. There must be fewer than 2^32 keys.
    size_t (*count_descents)(Keys keys);
    // Counts the keys that have the bits of `key`, with the same limit.
    size_t (*count_copies)(Keys keys, const std::byte* key);
    void (*fill)(std::byte* keys, size_t count, const std::byte* key);
    void (*bins)(Keys keys, Binning binning, uint32_t* bins);
    void (*log_bins)(Keys keys, LogBinning binning, uint32_t* bins);
    // This is null for integer keys.
    void (*bins_by_value)(Keys keys, ValueBinning binning, uint32_t* bins);
    // words[j] = rank - low. Returns true if `decode` would lose some key's bits, as for a -0 or a NaN.
    bool (*encode)(Keys keys, uint64_t low, void* words);
    // `keys` may alias `words` if their elements have the same size.
    void (*decode)(const void* words, size_t count, uint64_t low, par_order order, std::byte* keys);
    // words[j] = bin << index_bits | j, which makes any sort of the words a stable one.
    void (*tag)(Keys keys, Binning binning, unsigned index_bits, uint64_t* words);
    void (*ranks)(Keys keys, uint64_t* ranks);
    // flags[j] = whether key j + 1 differs from key j.
    void (*flag_changes)(Keys keys, int32_t* flags);
    // flags[j] = whether key j's rank is in the range.
    void (*flag_within)(Keys keys, RankRange range, int32_t* flags);
};

const KeyKernels& key_kernels(InstructionSet instruction_set, par_type type);

}  // namespace libpar::host
