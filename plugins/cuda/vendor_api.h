// CUDA's names and limits, for the host code in gpu/vendor.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

#define GPU_API(name) cuda##name

namespace gpu::vendor {

inline constexpr const char* kName = "cuda";
inline constexpr const char* kWithoutDevices =
    "see whether nvidia-smi lists the GPU, and check CUDA_VISIBLE_DEVICES";
inline constexpr int kPriority = 50;
inline constexpr size_t kMostGroups = size_t{1} << 30;
// In early CUDA 12, CUB's scans and reduces take the element count as an int.
inline constexpr size_t kLongestFold = size_t{1} << 30;
inline constexpr bool kCapturesAllocations = true;

// This counts the keys of a signed or descending sort. A wider count would compile each of them twice.
using SortSize = int;

using DeviceProperties = cudaDeviceProp;
inline constexpr auto kMemoryClock = cudaDevAttrMemoryClockRate;
inline constexpr auto kMemoryBusWidth = cudaDevAttrGlobalMemoryBusWidth;

inline cudaError_t allocate_pinned(void** data, size_t bytes) { return cudaMallocHost(data, bytes); }
inline cudaError_t free_pinned(void* data) { return cudaFreeHost(data); }

}  // namespace gpu::vendor
