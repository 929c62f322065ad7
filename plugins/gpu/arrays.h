// Helpers for the device arrays of a request, whose stride is never 0. A packed array is a contiguous one.
#pragma once

#include <cstdint>

#include "gpu/failure.h"

namespace gpu {

inline size_t size_of(par_type type) { return core->type_size(type); }
inline bool is_float(par_type type) { return type == PAR_F32 || type == PAR_F64; }
inline bool is_signed_integer(par_type type) {
    return type == PAR_I8 || type == PAR_I16 || type == PAR_I32 || type == PAR_I64;
}
inline uint64_t top_bit(par_type type) { return uint64_t{1} << (8 * size_of(type) - 1); }

constexpr size_t divide_up(size_t count, size_t each) { return (count + each - 1) / each; }

inline size_t bytes_in(const par_array& array) { return array.size * size_of(array.type); }
inline bool is_packed(const par_array& array) {
    return array.stride == static_cast<ptrdiff_t>(size_of(array.type));
}

inline par_array packed_array(void* data, size_t size, par_type type) {
    return {data, size, static_cast<ptrdiff_t>(size_of(type)), type, 0};
}

inline par_array slice(const par_array& array, size_t first, size_t size) {
    return {static_cast<char*>(array.data) + static_cast<ptrdiff_t>(first) * array.stride, size, array.stride,
            array.type, array.space};
}

// Returns the widest aligned access, up to 8 bytes, with which every element can be copied.
inline size_t word_bytes(const par_array& array) {
    const uintptr_t bits = reinterpret_cast<uintptr_t>(array.data) | static_cast<uintptr_t>(array.stride) |
                           size_of(array.type) | sizeof(uint64_t);
    return bits & (~bits + 1);
}

}  // namespace gpu
