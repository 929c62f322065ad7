#pragma once

#include <string_view>

#include "conformance/column.h"

namespace conformance {

enum class Pattern : uint8_t {
    kRandomBits,
    kNormal,
    kAscending,
    kDescending,
    kDescendingWithTies,
    kNearlySorted,
    kAllEqual,
    kZerosAndOnes,
    kFewDistinct,
    kMostlyOneKey,
    kZipf,
    kSharedHighBits,
    kOutliers,
    kClusters,     // a few high parts, each with many low ones
    kPowersOfTwo,  // crowds near zero at every scale
    kEdgeValues,   // limits and, for floats, NaNs, infinities, zeros and denormals
    kRareEdgeValues,
    kSmallIntegers,  // floats add these exactly in any order
    kMostlyUnits,    // floats multiply these exactly in any order
    kMostlyZeros,
    kMostlyOneBits,
};

inline constexpr auto kPatternNames = std::to_array<std::string_view>(
    {"random bits",    "normal",           "ascending",      "descending",   "descending with ties",
     "nearly sorted",  "all equal",        "zeros and ones", "few distinct", "mostly one key",
     "Zipf",           "shared high bits", "outliers",       "clusters",     "powers of two",
     "edge values",    "rare edge values", "small integers", "mostly units", "mostly zeros",
     "mostly one bits"});

inline std::string name_of(Pattern pattern) {
    return std::string(kPatternNames.at(static_cast<size_t>(pattern)));
}

// SplitMix64: unlike the standard distributions, it gives the same numbers everywhere.
class Random {
public:
    explicit Random(uint64_t seed) : state_(seed) {}

    uint64_t next() {
        uint64_t mixed = state_ += 0x9e3779b97f4a7c15;
        mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
        mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
        return mixed ^ mixed >> 31;
    }

    size_t below(size_t limit) { return next() % limit; }
    bool one_in(size_t odds) { return below(odds) == 0; }
    double unit() { return static_cast<double>(next() >> 11) * 0x1p-53; }

    template <class List>
    auto pick(const List& list) {
        return list[below(list.size())];
    }

private:
    uint64_t state_;
};

// Floats whose magnitudes are far apart, so that any other order of additions gives other bits.
Column ill_conditioned(par_type type, size_t size);

// Records always get random bits.
Column generate(par_type type, size_t size, Pattern pattern, uint64_t seed);

}  // namespace conformance
