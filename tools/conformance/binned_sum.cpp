#include "conformance/binned_sum.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <stdexcept>

namespace conformance {
namespace {

constexpr int kBinBits = 24;
constexpr int kLowerBins = 3;
constexpr int kLeastExponent = -1074;

// Neumaier's summation, in a type that no sum of doubles overflows.
long double compensated_sum(const std::vector<double>& terms) {
    long double sum = 0;
    long double lost = 0;
    for (const long double term : terms) {
        const long double next = sum + term;
        lost += std::fabs(sum) >= std::fabs(term) ? sum - next + term : term - next + sum;
        sum = next;
    }
    return sum + lost;
}

void require_within_bound(double sum, const std::vector<double>& terms, double largest) {
    const long double exact = compensated_sum(terms);
    const long double bound =
        std::ldexp(static_cast<long double>(terms.size()) * largest, -kLowerBins * kBinBits) +
        4 * std::numeric_limits<double>::epsilon() * std::fabs(exact);
    if (sum != static_cast<double>(exact) && std::fabs(sum - exact) > bound)
        throw std::logic_error("the binned sum is outside its error bound");
}

}  // namespace

double binned_sum(const std::vector<double>& terms) {
    double largest = 0;
    double non_finite = 0;
    for (const double term : terms) {
        if (std::isfinite(term)) largest = std::max(largest, std::fabs(term));
        if (!std::isfinite(term)) non_finite += term;
    }
    if (non_finite != 0 || largest == 0) return non_finite;
    const int top_bin = std::max((std::ilogb(largest) - kLeastExponent) / kBinBits, kLowerBins);
    const int least_unit = kLeastExponent + (top_bin - kLowerBins) * kBinBits;
    std::array<int64_t, kLowerBins + 1> bins{};
    for (double rest : terms) {
        for (int unit = least_unit + kLowerBins * kBinBits; int64_t & bin : bins) {
            const double slice = std::trunc(std::ldexp(rest, -unit));
            bin += static_cast<int64_t>(slice);
            rest -= std::ldexp(slice, unit);
            unit -= kBinBits;
        }
    }
    double units = 0;
    for (const int64_t bin : bins) units = std::ldexp(units, kBinBits) + static_cast<double>(bin);
    const double sum = std::ldexp(units, least_unit);
    require_within_bound(sum, terms, largest);
    return sum;
}

}  // namespace conformance
