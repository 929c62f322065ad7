#pragma once

#include "gpu/device.h"

namespace gpu {

// The time that the request takes once its data is on the device.
double estimate_seconds(Device& device, const par_request& request, bool must_compile);

}  // namespace gpu
