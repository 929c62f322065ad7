// Wraps CUB's radix sort as a SortFunction.
#pragma once

#include <climits>
#include <cub/device/device_radix_sort.cuh>

#include "gpu/vendor/sort_functions.h"

namespace gpu::vendor {

template <class T>
cub::DoubleBuffer<T> double_buffer(void* current, void* spare) {
    return {static_cast<T*>(current), static_cast<T*>(spare)};
}

// A 32-bit count is used where it fits, since CUB's tunings for it give each thread more items.
template <class Size>
bool is_needlessly_wide(const RadixSort& job) {
    return sizeof(Size) > sizeof(int) && job.size <= INT_MAX;
}

template <class Key, class Size = size_t, Direction kDirection = Direction::kAscending>
cudaError_t sort_keys(cudaStream_t stream, Workspace& room, RadixSort& job) {
    if (is_needlessly_wide<Size>(job)) return sort_keys<Key, int, kDirection>(stream, room, job);
    auto keys = double_buffer<Key>(job.keys, job.spare_keys);
    const auto size = static_cast<Size>(job.size);
    cudaError_t error = cudaSuccess;
    if constexpr (kDirection == Direction::kAscending) {
        error = cub::DeviceRadixSort::SortKeys(room.data, room.bytes, keys, size, 0, job.key_bits, stream);
    } else {
        error = cub::DeviceRadixSort::SortKeysDescending(room.data, room.bytes, keys, size, 0, job.key_bits,
                                                         stream);
    }
    job.keys = keys.Current();
    return error;
}

template <class Key, class Value, class Size = size_t, Direction kDirection = Direction::kAscending>
cudaError_t sort_pairs(cudaStream_t stream, Workspace& room, RadixSort& job) {
    if (is_needlessly_wide<Size>(job)) return sort_pairs<Key, Value, int, kDirection>(stream, room, job);
    auto keys = double_buffer<Key>(job.keys, job.spare_keys);
    auto values = double_buffer<Value>(job.values, job.spare_values);
    const auto size = static_cast<Size>(job.size);
    cudaError_t error = cudaSuccess;
    if constexpr (kDirection == Direction::kAscending) {
        error = cub::DeviceRadixSort::SortPairs(room.data, room.bytes, keys, values, size, 0, job.key_bits,
                                                stream);
    } else {
        error = cub::DeviceRadixSort::SortPairsDescending(room.data, room.bytes, keys, values, size, 0,
                                                          job.key_bits, stream);
    }
    job.keys = keys.Current();
    job.values = values.Current();
    return error;
}

}  // namespace gpu::vendor
