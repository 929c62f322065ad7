// Type-erased arguments for a kernel launch.
#pragma once

#include <cstddef>
#include <cstdint>

namespace gpu {

struct Argument {
    uint64_t bits;  // the value is in the first bytes
    size_t bytes;
    bool is_address;
};

inline Argument address(const void* data) { return {reinterpret_cast<uintptr_t>(data), sizeof data, true}; }

// Makes the argument for a par_i64 parameter.
template <class Integer>
Argument integer(Integer value) {
    return {static_cast<uint64_t>(value), sizeof(int64_t), false};
}

}  // namespace gpu
