#pragma once

#include "gpu/disk_cache.h"
#include "gpu/driver.h"

namespace gpu {

// The whole of a device plugin's entry point.
const par_plugin* plugin_for(const Vendor& vendor, int32_t priority, const par_core* services);

// The plugin's folder in the core's cache.
const DiskCache& disk_cache();

}  // namespace gpu
