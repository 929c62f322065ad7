// Helpers for the device arrays of a request, whose stride is never 0. A packed array is a contiguous one.
#pragma once

#include <bit>
#include <cstdint>

#include "gpu/failure.h"

namespace gpu {

inline size_t size_of(par_type type) { return core->type_size(type); }
inline bool is_float(par_type type) { return type == PAR_F32 || type == PAR_F64; }
inline bool is_signed_integer(par_type type) {
    return type == PAR_I8 || type == PAR_I16 || type == PAR_I32 || type == PAR_I64;
}
inline uint64_t top_bit(par_type type) { return uint64_t{1} << (8 * size_of(type) - 1); }

inline bool is_record(par_type type) { return type >= PAR_RECORD(0); }

// Gives the unsigned type of a number's size.
inline par_type bits_type(par_type type) {
    return PAR_U8 + std::countr_zero(size_of(type)) * (PAR_U16 - PAR_U8);
}

// These are the constants of kernels/rank.cl.
inline uint64_t infinity_of(par_type type) {
    if (!is_float(type)) return 0;
    return type == PAR_F32 ? 0x7f800000 : 0x7ff0000000000000;
}
inline uint64_t flip_for(par_type type, par_order order) {
    const uint64_t sign = is_signed_integer(type) || is_float(type) ? top_bit(type) : 0;
    return order == PAR_DESCENDING ? ~sign : sign;
}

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
