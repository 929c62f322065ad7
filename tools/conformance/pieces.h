// Ways of cutting an array into segments, or into runs of equal keys.
#pragma once

#include "conformance/column.h"

namespace conformance {

enum class Cut : uint8_t {
    kWhole,
    kSingles,
    kTiny,
    kShort,
    kMixed,
    kMostlyEmpty,
    kPowersOfTwo,  // so pieces end where blocks and chunks do
    kHugeAmongTiny,
};

inline constexpr std::array kCuts{Cut::kWhole, Cut::kSingles,     Cut::kTiny,        Cut::kShort,
                                  Cut::kMixed, Cut::kMostlyEmpty, Cut::kPowersOfTwo, Cut::kHugeAmongTiny};

std::string name_of(Cut cut);

// From 0 to `size`.
std::vector<size_t> cut_offsets(size_t size, Cut cut, uint64_t seed);

// Neighbouring pieces may have one key. A run of zeros or NaNs has differing bits.
Column keys_in_runs(par_type type, size_t size, Cut cut, uint64_t seed);

}  // namespace conformance
