// Wraps CUB's reduce and scans in the signatures that gpu/vendor/folds.cu calls.
#pragma once

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/version.cuh>

#include "gpu/vendor/launches.h"

namespace gpu::vendor {

#if CUB_VERSION >= 200800
template <class T>
using Sum = ::cuda::std::plus<>;
#else
template <class T>
using Sum = cub::Sum;
#endif

template <class T, class Combine>
cudaError_t reduce(cudaStream_t stream, Workspace& room, const T* in, T* out, int count, Combine combine,
                   T init) {
    return cub::DeviceReduce::Reduce(room.data, room.bytes, in, out, count, combine, init, stream);
}

template <class T, class Combine>
cudaError_t inclusive_scan(cudaStream_t stream, Workspace& room, const T* in, T* out, int count,
                           Combine combine) {
    return cub::DeviceScan::InclusiveScan(room.data, room.bytes, in, out, combine, count, stream);
}

template <class T, class Combine>
cudaError_t exclusive_scan(cudaStream_t stream, Workspace& room, const T* in, T* out, int count,
                           Combine combine, T init) {
    return cub::DeviceScan::ExclusiveScan(room.data, room.bytes, in, out, combine, init, count, stream);
}

}  // namespace gpu::vendor
