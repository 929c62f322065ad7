// Transforms, reduces and scans by the kernels that are compiled at run time.
#pragma once

#include "gpu/device.h"

namespace gpu {

// Declines if there is no compiler, or the kernels would have too many parameters.
void vet_pass(Driver& driver, const par_request& request);

void run_pass(Device& device, const par_request& request);

}  // namespace gpu
