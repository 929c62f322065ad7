// Reads the elements of a plugin's arrays, independently of the core.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstring>
#include <vector>

#include "par/array.h"

namespace plain {

using Bytes = std::vector<std::byte>;

inline std::byte* element(const par_array& array, size_t index) {
    return static_cast<std::byte*>(array.data) + static_cast<ptrdiff_t>(index) * array.stride;
}

template <class T>
T load(const std::byte* address) {
    T value;
    std::memcpy(&value, address, sizeof value);
    return value;
}

inline bool is_float(par_type type) { return type == PAR_F32 || type == PAR_F64; }

// An unsigned number in the keys' ascending order, but 0 for a NaN.
inline uint64_t rank_of(const std::byte* key, par_type type, size_t size) {
    constexpr uint64_t kSign = uint64_t{1} << 63;
    if (is_float(type)) {
        const double value = (type == PAR_F32 ? load<float>(key) : load<double>(key)) + 0.0;
        const auto bits = load<uint64_t>(reinterpret_cast<const std::byte*>(&value));
        return std::isnan(value) ? 0 : (bits & kSign) != 0 ? ~bits : bits | kSign;
    }
    const uint64_t bits = size == 1   ? load<uint8_t>(key)
                          : size == 2 ? load<uint16_t>(key)
                          : size == 4 ? load<uint32_t>(key)
                                      : load<uint64_t>(key);
    const bool is_signed = type % 2 == 1;
    return is_signed ? bits ^ kSign >> (64 - 8 * size) : bits;
}

}  // namespace plain
