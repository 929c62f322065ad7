#include "conformance/patterns.h"

#include <cmath>
#include <limits>

namespace conformance {
namespace {

template <class T>
T from_bits(uint64_t bits) {
    T value;
    if constexpr (std::is_same_v<T, float>) {
        const auto narrow = static_cast<uint32_t>(bits);
        std::memcpy(&value, &narrow, sizeof value);
    } else if constexpr (std::is_same_v<T, double>) {
        std::memcpy(&value, &bits, sizeof value);
    } else {
        value = static_cast<T>(bits);
    }
    return value;
}

template <class T>
T from_integer(int64_t value) {
    return static_cast<T>(value);
}

template <class T>
T normal_value(Random& random) {
    double bell = -2000;
    for (int k = 0; k < 4; ++k) bell += 1000 * random.unit();
    return std::is_floating_point_v<T> ? static_cast<T>(bell) : from_integer<T>(std::llround(bell));
}

template <class T>
T edge_value(Random& random) {
    using Limits = std::numeric_limits<T>;
    if constexpr (std::is_floating_point_v<T>) {
        // Round the limits of the integer types too, for conversions.
        const T power = std::ldexp(T{1}, random.pick(std::array{7, 8, 15, 16, 31, 32, 63, 64}));
        const T nan_with_payload = from_bits<T>(UINT64_MAX - random.below(1000));
        const T magnitude = random.pick(std::array{
            T{0}, T{0}, T{1}, T{0.5}, T{2.5}, Limits::infinity(), Limits::quiet_NaN(), nan_with_payload,
            Limits::max(), Limits::min(), Limits::denorm_min(), power, std::nextafter(power, T{0})});
        return random.one_in(2) ? magnitude : -magnitude;
    } else {
        const T base = random.pick(std::array{T{0}, Limits::min(), Limits::max()});
        return from_bits<T>(static_cast<uint64_t>(base + 0) + random.below(3) - 1);
    }
}

template <class T>
T value_at(Pattern pattern, int64_t index, int64_t size, uint64_t seed, Random& random) {
    constexpr int kBits = sizeof(T) * 8;
    const auto fixed_bits = [&](uint64_t which) { return Random(seed + which).next(); };
    const auto below = [&](size_t limit) { return static_cast<int64_t>(random.below(limit)); };
    const int64_t lowest = std::is_signed_v<T> ? -size / 2 : 0;
    switch (pattern) {
        case Pattern::kRandomBits: break;
        case Pattern::kNormal: return normal_value<T>(random);
        case Pattern::kAscending: return from_integer<T>(lowest + index);
        case Pattern::kDescending: return from_integer<T>(lowest + size - index);
        case Pattern::kDescendingWithTies: return from_integer<T>((lowest + size - index) / 3);
        case Pattern::kNearlySorted:
            return from_integer<T>(random.one_in(1000) || index == size - 1 ? below(size) : index);
        case Pattern::kAllEqual: return from_bits<T>(fixed_bits(0));
        case Pattern::kZerosAndOnes: return from_integer<T>(below(2));
        case Pattern::kFewDistinct: return from_bits<T>(fixed_bits(random.below(16)));
        case Pattern::kMostlyOneKey: return from_bits<T>(random.one_in(500) ? random.next() : fixed_bits(0));
        case Pattern::kZipf:
            return from_integer<T>(std::llround(std::pow(static_cast<double>(size), random.unit())));
        case Pattern::kSharedHighBits: return from_bits<T>(fixed_bits(0) ^ random.next() >> (64 - kBits / 2));
        case Pattern::kOutliers:
            return random.one_in(3000) ? from_bits<T>(random.next()) : from_integer<T>(below(100000));
        case Pattern::kClusters:
            return from_bits<T>(fixed_bits(random.below(5)) ^ random.below(size_t{1} << (kBits / 4)));
        case Pattern::kPowersOfTwo: return from_bits<T>(random.next() >> (63 - random.below(kBits)));
        case Pattern::kEdgeValues: return edge_value<T>(random);
        case Pattern::kRareEdgeValues:
            return random.one_in(100) ? edge_value<T>(random) : normal_value<T>(random);
        case Pattern::kSmallIntegers: return from_integer<T>(below(7) - (std::is_signed_v<T> ? 3 : 0));
        case Pattern::kMostlyUnits:
            return from_integer<T>(index % (size / 8 + 1) == 1 ? 3
                                   : std::is_signed_v<T>       ? below(2) * 2 - 1
                                                               : 1);
        case Pattern::kMostlyZeros: return from_integer<T>(random.one_in(size / 20 + 2) ? below(100) + 1 : 0);
        case Pattern::kMostlyOneBits:
            return from_bits<T>(~(uint64_t{random.one_in(size / 5 + 2)} << random.below(kBits)));
    }
    return from_bits<T>(random.next());
}

}  // namespace

Column ill_conditioned(par_type type, size_t size) {
    Random random(1);
    Column column(type, size);
    for (size_t j = 0; j < size; ++j) {
        const double fraction = random.unit() - 0.5;
        const double value = std::ldexp(fraction, static_cast<int>(random.below(40)));
        if (type == PAR_F32) column.set(j, static_cast<float>(value));
        if (type == PAR_F64) column.set(j, value);
    }
    return column;
}

Column generate(par_type type, size_t size, Pattern pattern, uint64_t seed) {
    Column column(type, size);
    Random random(seed);
    if (is_record(type)) {
        for (std::byte& byte : column.bytes) byte = static_cast<std::byte>(random.next());
        return column;
    }
    with_type(type, [&]<class T>(T) {
        for (size_t j = 0; j < size; ++j)
            column.set(
                j, value_at<T>(pattern, static_cast<int64_t>(j), static_cast<int64_t>(size), seed, random));
    });
    return column;
}

}  // namespace conformance
