// Wraps rocPRIM's radix sort as a SortFunction.
#pragma once

// Older rocPRIM uses <iostream> without including it.
#include <iostream>
#include <rocprim/device/device_radix_sort.hpp>

#include "gpu/vendor/sort_functions.h"

namespace gpu::vendor {

template <class T>
rocprim::double_buffer<T> double_buffer(void* current, void* spare) {
    return {static_cast<T*>(current), static_cast<T*>(spare)};
}

template <class Key, class Size = size_t, Direction kDirection = Direction::kAscending>
hipError_t sort_keys(hipStream_t stream, Workspace& room, RadixSort& job) {
    auto keys = double_buffer<Key>(job.keys, job.spare_keys);
    const auto size = static_cast<Size>(job.size);
    hipError_t error = hipSuccess;
    if constexpr (kDirection == Direction::kAscending) {
        error = rocprim::radix_sort_keys(room.data, room.bytes, keys, size, 0, job.key_bits, stream);
    } else {
        error = rocprim::radix_sort_keys_desc(room.data, room.bytes, keys, size, 0, job.key_bits, stream);
    }
    job.keys = keys.current();
    return error;
}

template <class Key, class Value, class Size = size_t, Direction kDirection = Direction::kAscending>
hipError_t sort_pairs(hipStream_t stream, Workspace& room, RadixSort& job) {
    auto keys = double_buffer<Key>(job.keys, job.spare_keys);
    auto values = double_buffer<Value>(job.values, job.spare_values);
    const auto size = static_cast<Size>(job.size);
    hipError_t error = hipSuccess;
    if constexpr (kDirection == Direction::kAscending) {
        error = rocprim::radix_sort_pairs(room.data, room.bytes, keys, values, size, 0, job.key_bits, stream);
    } else {
        error = rocprim::radix_sort_pairs_desc(room.data, room.bytes, keys, values, size, 0, job.key_bits,
                                               stream);
    }
    job.keys = keys.current();
    job.values = values.current();
    return error;
}

}  // namespace gpu::vendor
