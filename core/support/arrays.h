// Helpers for strided arrays and for untyped elements.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
#include <span>

#include "par/array.h"
#include "support/types.h"

namespace libpar {

constexpr size_t divide_up(size_t value, size_t divisor) {
    // A small call would notice a 64-bit division, which takes 90 cycles on some processors.
    if (!__builtin_constant_p(divisor) && value <= divisor) return value != 0 ? 1 : 0;
    return value / divisor + (value % divisor != 0 ? 1 : 0);
}
constexpr size_t round_up(size_t value, size_t multiple) { return divide_up(value, multiple) * multiple; }

inline ptrdiff_t stride_of(const par_array& array) {
    return array.stride != 0 ? array.stride : static_cast<ptrdiff_t>(size_of(array.type));
}

inline bool is_packed(const par_array& array) {
    return array.size <= 1 || stride_of(array) == static_cast<ptrdiff_t>(size_of(array.type));
}

inline std::byte* element(const par_array& array, size_t index) {
    return static_cast<std::byte*>(array.data) + static_cast<ptrdiff_t>(index) * stride_of(array);
}

// Whether each element of one is the element of the same index in the other.
inline bool same_elements(const par_array& a, const par_array& b) {
    return a.data == b.data && a.space == b.space && size_of(a.type) == size_of(b.type) &&
           (a.size <= 1 || stride_of(a) == stride_of(b));
}

// Plugins never get a stride of 0: a packed array's stride is its element size.
inline par_array with_explicit_stride(par_array array) {
    array.stride = is_packed(array) ? static_cast<ptrdiff_t>(size_of(array.type)) : array.stride;
    return array;
}

inline par_array packed_array(const void* data, size_t size, par_type type) {
    return {const_cast<void*>(data), size, 0, type, 0};
}

inline par_array subarray(par_array array, size_t first, size_t size) {
    array.data = element(array, first);
    array.size = size;
    return array;
}

// Room for a number of any type.
struct alignas(uint64_t) AnyNumber : std::array<std::byte, sizeof(uint64_t)> {};

// These use memcpy, since records may be unaligned.
template <class T>
T load(const void* address) {
    T value;
    std::memcpy(&value, address, sizeof value);
    return value;
}

template <class T>
void store(void* address, T value) {
    std::memcpy(address, &value, sizeof value);
}

// Calls `body` with the element size, as a constant where it is a common one, so that a memcpy of
// that size becomes a move.
template <class Body>
void with_element_size(size_t size, const Body& body) {
    switch (size) {
        case 1: return body(std::integral_constant<size_t, 1>{});
        case 2: return body(std::integral_constant<size_t, 2>{});
        case 4: return body(std::integral_constant<size_t, 4>{});
        case 8: return body(std::integral_constant<size_t, 8>{});
        case 16: return body(std::integral_constant<size_t, 16>{});
        default: return body(size);
    }
}

}  // namespace libpar
