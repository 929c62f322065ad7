// The part of a GPU plugin that HIP, CUDA and OpenCL share: its ABI tables and its list of devices.
#pragma once

#include "gpu/disk_cache.h"
#include "gpu/driver.h"

namespace gpu {

inline constexpr uint64_t kAlgorithmFlags = PAR_ALGORITHMS_TAKE_STRIDES | PAR_ALGORITHMS_KEEP_FLOAT_ORDER |
                                            PAR_ALGORITHMS_CHECK_DATA | PAR_ALGORITHMS_COUNT_ON_DEVICE;
// A fault in a kernel is a sticky error in both HIP and CUDA.
inline constexpr uint64_t kSharedRuntimeFlags = PAR_MEMORY_USES_ALLOCATOR | PAR_MEMORY_FAILS_FOR_GOOD;
inline constexpr uint64_t kCapabilities =
    PAR_CAN_MAP | PAR_CAN_FOLD | PAR_CAN_SORT | PAR_CAN_SELECT | PAR_CAN_SCATTER | PAR_CAN_SEARCH |
    PAR_CAN_MERGE | PAR_CAN_GROUP | PAR_CAN_FORALL | PAR_CAN_INTEGERS | PAR_CAN_F32 | PAR_CAN_F64 |
    PAR_CAN_RECORDS | PAR_CAN_EXPRESSIONS | PAR_CAN_INDEXED_READS | PAR_CAN_MATH_FUNCTIONS |
    PAR_CAN_REPEATED_INDICES | PAR_CAN_VIEWS | PAR_CAN_SETS;

// Returns the table that the plugin's par_plugin_entry should return.
const par_plugin* plugin_for(const Vendor& vendor, int32_t priority, const par_core* services);

// Returns 0 until the probe has found a usable device.
uint32_t device_count();
Driver& driver_of(uint32_t device);

// Returns the cache in this plugin's subfolder of PAR_CACHE_DIR.
const DiskCache& disk_cache();

}  // namespace gpu
