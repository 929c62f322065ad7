#pragma once

#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <span>

#include "inputs.h"

namespace bench {

// clang-format off
enum class Pattern : uint8_t {
    kUniform, kSorted, kReversed, kNearlySorted, kFewDistinct, kTwoValues, kNarrowRange, kZipf, kHeavyTail,
    kSharedHighBits, kOutliers, kNormal, kSomeNans,
};
inline constexpr std::array kPatternNames{
    "", "sorted", "reversed", "nearly sorted", "16 distinct", "0 and 1", "narrow range", "Zipf", "Zipf 1.1",
    "shared high bits", "outliers", "normal", "1% NaN",
};
// clang-format on

template <class T>
void fill_with_pattern(std::span<T> keys, Pattern pattern, uint64_t seed) {
    const uint64_t start = scrambled(seed);
    const auto size = static_cast<double>(keys.size());
    // key(index, random bits)
    const auto fill = [&](const auto& key) {
        for (size_t j = 0; j < keys.size(); ++j) keys[j] = static_cast<T>(key(j, scrambled(start + j)));
    };
    const auto one_in = [](uint64_t many, uint64_t bits) { return (bits >> 32) * many >> 32 == 0; };
    // Over the whole range, with random gaps.
    const auto rising = [&](size_t j, uint64_t bits) {
        const double top =
            std::is_floating_point_v<T> ? 1 : 0.99 * static_cast<double>(std::numeric_limits<T>::max());
        return static_cast<T>((static_cast<double>(j) + fraction_of(bits)) * (top / size));
    };
    const auto uniform = [](uint64_t bits) { return uniform_from<T>(scrambled(bits)); };
    switch (pattern) {
        case Pattern::kUniform: return fill([](size_t, uint64_t bits) { return uniform_from<T>(bits); });
        case Pattern::kSorted: return fill(rising);
        case Pattern::kReversed:
            return fill([&](size_t j, uint64_t bits) { return rising(keys.size() - 1 - j, bits); });
        case Pattern::kNearlySorted:
            return fill(
                [&](size_t j, uint64_t bits) { return one_in(100, bits) ? uniform(bits) : rising(j, bits); });
        case Pattern::kFewDistinct:
            return fill([&](size_t, uint64_t bits) { return uniform(start + bits % 16); });
        case Pattern::kTwoValues: return fill([](size_t, uint64_t bits) { return bits % 2; });
        case Pattern::kNarrowRange:
            return fill([](size_t, uint64_t bits) { return 1'000'000 + bits % 1024; });
        case Pattern::kZipf:
            return fill([&](size_t, uint64_t bits) {
                return std::floor(std::exp2(std::log2(size) * fraction_of(bits)));
            });
        case Pattern::kHeavyTail:
            // Its exponent is 1.1, and it reaches to a quarter of the integers' range.
            return fill([](size_t, uint64_t bits) {
                const double least = std::exp2(-0.1 * (8 * sizeof(T) - 2));
                return std::floor(std::pow(least + (1 - least) * fraction_of(bits), -10));
            });
        case Pattern::kSharedHighBits:
            // The low five eighths vary.
            return fill([&](size_t, uint64_t bits) {
                constexpr uint64_t kLow = (uint64_t{1} << 5 * sizeof(T)) - 1;
                if constexpr (std::is_floating_point_v<T>) {
                    return 1 + static_cast<T>(bits & kLow) * std::numeric_limits<T>::epsilon();
                } else {
                    return (start & ~kLow) | (bits & kLow);
                }
            });
        case Pattern::kOutliers:
            fill([](size_t, uint64_t bits) { return bits >> (64 - 6 * sizeof(T)); });
            for (uint64_t outlier = 1; outlier <= 5; ++outlier)
                keys[scrambled(start - outlier) % keys.size()] =
                    std::numeric_limits<T>::max() / static_cast<T>(outlier);
            return;
        case Pattern::kNormal:
            return fill([](size_t, uint64_t bits) {
                return std::sqrt(-2 * std::log(1 - fraction_of(bits))) *
                       std::cos(2 * std::numbers::pi * fraction_of(scrambled(bits)));
            });
        case Pattern::kSomeNans:
            return fill([&](size_t, uint64_t bits) {
                return one_in(100, bits) ? std::numeric_limits<T>::quiet_NaN() : uniform(bits);
            });
    }
}

// A round's inputs. Short ones are many, or the peers' branch predictors would learn them.
template <class T>
class KeyInputs {
public:
    KeyInputs(size_t size, Pattern pattern)
        : size_(size),
          count_(std::max<size_t>(kFewestKeys / size, 1)),
          pattern_(pattern),
          keys_(size * count_) {}

    void make(uint64_t seed) {
        for (size_t index = 0; index < count_; ++index)
            fill_with_pattern(std::span(keys_).subspan(index * size_, size_), pattern_,
                              seed * count_ + index);
    }

    std::span<const T> current() const { return std::span(keys_).subspan(current_ * size_, size_); }

    std::span<const T> next() {
        current_ = (current_ + 1) % count_;
        return current();
    }

private:
    static constexpr size_t kFewestKeys = size_t{1} << 18;

    size_t size_;
    size_t count_;
    Pattern pattern_;
    std::vector<T> keys_;
    size_t current_ = 0;
};

}  // namespace bench
