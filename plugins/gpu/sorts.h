// Builds every sort and argsort on the driver's sort of packed keys, with optional values of 4 or 8 bytes.
#pragma once

#include "gpu/device.h"

namespace gpu {

void run_sort(Device& device, const par_request& request);
void run_argsort(Device& device, const par_request& request);

}  // namespace gpu
