#pragma once

#include <algorithm>
#include <random>
#include <vector>

#include "par/par.h"

namespace bench {

template <class T>
constexpr par_type type_of() {
    if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? PAR_F32 : PAR_F64;
    if (std::is_signed_v<T>) return sizeof(T) == 4 ? PAR_I32 : PAR_I64;
    return sizeof(T) == 4 ? PAR_U32 : PAR_U64;
}

template <class Range>
par_array view(const Range& values) {
    return par_host_array(values.data(), values.size(), type_of<typename Range::value_type>());
}

// -1, 0 and 1, so every order of adding them gives the same, exact result.
template <class T>
std::vector<T> small_numbers(size_t size, std::mt19937_64& random) {
    std::vector<T> values(size);
    std::ranges::generate(values, [&] { return static_cast<T>(static_cast<int>(random() % 3) - 1); });
    return values;
}

// Scrambles its bits, as SplitMix64 does. It is a random number for any index, many times faster than
// <random>'s, which matters at 1e8.
constexpr uint64_t scrambled(uint64_t number) {
    number = (number + 1) * 0x9e3779b97f4a7c15;
    number = (number ^ number >> 30) * 0xbf58476d1ce4e5b9;
    number = (number ^ number >> 27) * 0x94d049bb133111eb;
    return number ^ number >> 31;
}

// From 0 to below 1.
constexpr double fraction_of(uint64_t bits) {
    return static_cast<double>(static_cast<int64_t>(bits >> 11)) * 0x1p-53;
}

// Over all bit patterns for integers, and from 0 to 1 for floats.
template <class T>
constexpr T uniform_from(uint64_t bits) {
    return std::is_floating_point_v<T> ? static_cast<T>(fraction_of(bits)) : static_cast<T>(bits);
}

template <class T>
void fill_uniformly(std::vector<T>& values, uint64_t seed) {
    const uint64_t start = scrambled(seed);
    for (size_t j = 0; j < values.size(); ++j) values[j] = uniform_from<T>(scrambled(start + j));
}

}  // namespace bench
