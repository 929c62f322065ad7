// HIP's names and limits, for the host code in gpu/vendor.
#pragma once

#include <hip/hip_runtime_api.h>

#include <cstddef>

#define GPU_API(name) hip##name

// The HIP emulation lowers these limits so that small tests exceed them.
#ifndef PAR_HIP_MOST_GROUPS
// A kernel launch must have fewer than 2^32 threads.
#define PAR_HIP_MOST_GROUPS (1 << 23)
#define PAR_HIP_LONGEST_FOLD (1 << 30)
#endif

// An older runtime may run hipMallocAsync at once, though its stream is being captured. The emulation does
// not.
#ifndef PAR_HIP_CAPTURES_ALLOCATIONS
#define PAR_HIP_CAPTURES_ALLOCATIONS (HIP_VERSION_MAJOR >= 6)
#endif

namespace gpu::vendor {

inline constexpr const char* kName = "hip";
inline constexpr const char* kWithoutDevices =
    "see whether rocminfo lists the GPU, and whether amdgpu is new enough for this ROCm";
inline constexpr int kPriority = 60;
inline constexpr size_t kMostGroups = PAR_HIP_MOST_GROUPS;
inline constexpr size_t kLongestFold = PAR_HIP_LONGEST_FOLD;
inline constexpr bool kCapturesAllocations = PAR_HIP_CAPTURES_ALLOCATIONS;
inline constexpr size_t kResetMarkBytes = 37;

// This counts the keys of a signed or descending sort.
using SortSize = size_t;

using DeviceProperties = hipDeviceProp_t;
inline constexpr auto kMemoryClock = hipDeviceAttributeMemoryClockRate;
inline constexpr auto kMemoryBusWidth = hipDeviceAttributeMemoryBusWidth;

inline hipError_t allocate_pinned(void** data, size_t bytes) { return hipHostMalloc(data, bytes, 0); }
inline hipError_t free_pinned(void* data) { return hipHostFree(data); }

}  // namespace gpu::vendor
