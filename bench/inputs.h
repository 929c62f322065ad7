#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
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

template <class T>
par_array view(const std::vector<T>& values) {
    return par_host_array(values.data(), values.size(), type_of<T>());
}

// -1, 0 and 1, so every order of adding them gives the same, exact result.
template <class T>
std::vector<T> small_numbers(size_t size, std::mt19937_64& random) {
    std::vector<T> values(size);
    std::ranges::generate(values, [&] { return static_cast<T>(static_cast<int>(random() % 3) - 1); });
    return values;
}

enum class Pattern : uint8_t { kUniform, kNormal, kFewDistinct, kZerosAndOnes, kZipf, kNearlySorted };

// Uniform means all bit patterns for integers, and 0 to 1 for floats.
template <class T>
void fill(std::vector<T>& values, Pattern pattern, uint64_t seed) {
    std::mt19937_64 random(seed);
    std::uniform_real_distribution<double> unit;
    std::normal_distribution<double> normal;
    const auto uniform = [&] {
        return std::is_floating_point_v<T> ? static_cast<T>(unit(random)) : static_cast<T>(random());
    };
    std::vector<T> few(16);
    std::ranges::generate(few, uniform);
    size_t index = 0;
    std::ranges::generate(values, [&]() -> T {
        switch (pattern) {
            case Pattern::kNormal: return static_cast<T>(normal(random));
            case Pattern::kFewDistinct: return few[random() % few.size()];
            case Pattern::kZerosAndOnes: return static_cast<T>(random() % 2);
            case Pattern::kZipf:
                return static_cast<T>(std::pow(static_cast<double>(values.size()), unit(random)));
            case Pattern::kNearlySorted:
                return static_cast<T>(++index % 100 == 0 ? random() % values.size() : index);
            default: return uniform();
        }
    });
}

}  // namespace bench
