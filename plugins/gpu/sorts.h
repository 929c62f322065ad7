// Every sort and argsort, made of the driver's one: of packed keys, perhaps with values of 4 or 8 bytes.
#pragma once

#include "gpu/device.h"

namespace gpu {

void run_sort(Device& device, const par_request& request);
void run_argsort(Device& device, const par_request& request);

}  // namespace gpu
