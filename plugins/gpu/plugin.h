#pragma once

#include "gpu/disk_cache.h"
#include "gpu/driver.h"

namespace gpu {

// The whole of a device plugin's entry point.
const par_plugin* plugin_for(const Vendor& vendor, int32_t priority, const par_core* services);

// 0 until the probe has found a usable one.
uint32_t device_count();
Driver& driver_of(uint32_t device);

// The plugin's folder in the core's cache.
const DiskCache& disk_cache();

}  // namespace gpu
