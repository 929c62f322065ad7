// CUDA's names for what gpu/vendor uses on the host.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

#define GPU_API(name) cuda##name

namespace gpu::vendor {

inline constexpr const char* kName = "cuda";
inline constexpr int kPriority = 50;
inline constexpr size_t kMostGroups = size_t{1} << 30;
// The scans and reduces of early CUDA 12 count in an int.
inline constexpr size_t kLongestFold = size_t{1} << 30;

using DeviceProperties = cudaDeviceProp;
inline constexpr auto kMemoryClock = cudaDevAttrMemoryClockRate;
inline constexpr auto kMemoryBusWidth = cudaDevAttrGlobalMemoryBusWidth;

inline cudaError_t allocate_pinned(void** data, size_t bytes) { return cudaMallocHost(data, bytes); }
inline cudaError_t free_pinned(void* data) { return cudaFreeHost(data); }

}  // namespace gpu::vendor
