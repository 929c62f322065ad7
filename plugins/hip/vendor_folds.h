// Wraps rocPRIM's reduce and scans in the signatures that gpu/vendor/folds.cu calls.
#pragma once

// Older rocPRIM uses <iostream> without including it.
#include <iostream>
#include <rocprim/device/device_reduce.hpp>
#include <rocprim/device/device_scan.hpp>

#include "gpu/vendor/launches.h"

namespace gpu::vendor {

template <class T>
using Sum = rocprim::plus<T>;

template <class T, class Combine>
hipError_t reduce(hipStream_t stream, Workspace& room, const T* in, T* out, size_t count, Combine combine,
                  T init) {
    // rocPRIM 6 also unrolls 16 times its tuned items per thread, which takes minutes to compile for an
    // operator larger than a sum. Those operators get a small configuration: more than two items spill.
    using Short =
        rocprim::reduce_config<2 * kGroupSize, 2, rocprim::block_reduce_algorithm::using_warp_reduce>;
    using Config = std::conditional_t<std::is_same_v<Combine, Sum<T>>, rocprim::default_config, Short>;
    return rocprim::reduce<Config>(room.data, room.bytes, in, out, init, count, combine, stream);
}

template <class T, class Combine>
hipError_t inclusive_scan(hipStream_t stream, Workspace& room, const T* in, T* out, size_t count,
                          Combine combine) {
    return rocprim::inclusive_scan(room.data, room.bytes, in, out, count, combine, stream);
}

template <class T, class Combine>
hipError_t exclusive_scan(hipStream_t stream, Workspace& room, const T* in, T* out, size_t count,
                          Combine combine, T init) {
    return rocprim::exclusive_scan(room.data, room.bytes, in, out, init, count, combine, stream);
}

}  // namespace gpu::vendor
