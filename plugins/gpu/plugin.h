// The part of a GPU plugin that HIP, CUDA and OpenCL share: its ABI tables and its list of devices.
#pragma once

#include "gpu/disk_cache.h"
#include "gpu/driver.h"

namespace gpu {

// Returns the table that the plugin's par_plugin_entry should return.
const par_plugin* plugin_for(const Vendor& vendor, int32_t priority, const par_core* services);

// Returns 0 until the probe has found a usable device.
uint32_t device_count();
Driver& driver_of(uint32_t device);

// Returns the cache in this plugin's subfolder of PAR_CACHE_DIR.
const DiskCache& disk_cache();

}  // namespace gpu
