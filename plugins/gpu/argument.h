#pragma once

#include <cstddef>
#include <cstdint>

namespace gpu {

// What a kernel is given for one parameter.
struct Argument {
    uint64_t bits;  // the value is in the first bytes
    size_t bytes;
    bool is_address;
};

inline Argument address(const void* data) { return {reinterpret_cast<uintptr_t>(data), sizeof data, true}; }

// For a par_i64.
template <class Integer>
Argument integer(Integer value) {
    return {static_cast<uint64_t>(value), sizeof(int64_t), false};
}

}  // namespace gpu
