// The cost model with which `auto` chooses between a device and the host.
#pragma once

#include "gpu/device.h"

namespace gpu {

// Returns the time that the request takes once its data is on the device.
double estimate_seconds(Device& device, const par_request& request, bool must_compile);

}  // namespace gpu
