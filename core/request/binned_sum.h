// A float sum that does not depend on the order of its terms, after Demmel and Nguyen's reproducible
// summation. The exponents are cut into fixed bins of kSliceBits. A term is sliced at the bins' edges, and a
// sum keeps the exact total of the slices in each of its kSlices highest bins.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

namespace libpar {

struct BinnedSum {
    static constexpr int kSlices = 4;
    static constexpr int kSliceBits = 24;
    static constexpr double kRadix = 1 << kSliceBits;
    // With more terms, a bin's total could overflow.
    static constexpr uint64_t kMostTerms = uint64_t{1} << (63 - kSliceBits);

    // The biased exponent of the unit of the lowest top bin. The last slice then counts the least denormals.
    static constexpr int kLowestUnit = 21;
    static constexpr int kMantissaBits = 52;
    static constexpr int kTwiceBias = 2046;

    static constexpr double power_of_two(int64_t biased) {
        return std::bit_cast<double>(biased << kMantissaBits);
    }

    // Gives the biased exponent of the unit of the bin that holds a finite term's highest bit.
    static int64_t unit_for(double term) {
        const int64_t exponent = std::bit_cast<int64_t>(std::fabs(term)) >> kMantissaBits;
        return exponent <= kLowestUnit ? kLowestUnit : exponent - (exponent - kLowestUnit) % kSliceBits;
    }

    int64_t unit() const { return kTwiceBias - (std::bit_cast<int64_t>(scale) >> kMantissaBits); }

    // The bins that drop out are those that would never have been added to, had the larger term come first.
    void raise_to(int64_t wanted) {
        if (wanted <= unit()) return;
        const int64_t rise = (wanted - unit()) / kSliceBits;
        for (int64_t k = kSlices - 1; k >= 0; --k) slices[k] = k >= rise ? slices[k - rise] : 0;
        scale = power_of_two(kTwiceBias - wanted);
    }

    void merge(BinnedSum other) {
        raise_to(other.unit());
        other.raise_to(unit());
        for (int k = 0; k < kSlices; ++k) slices[k] += other.slices[k];
        non_finite += other.non_finite;
    }

    // devices/composed/group.cpp has the same arithmetic.
    double total() const {
        if (non_finite != 0) return non_finite;
        double whole = 0;
        for (const int64_t slice : slices) whole = whole * kRadix + static_cast<double>(slice);
        return whole * (1 / (kRadix * kRadix * kRadix)) * power_of_two(unit());
    }

    std::array<int64_t, kSlices> slices{};
    double scale = power_of_two(kTwiceBias - kLowestUnit);  // It turns a term into units of the top bin.
    double non_finite = 0;                                  // This is the sum of the infinities and NaNs.
};

}  // namespace libpar
