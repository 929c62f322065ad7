// Transform, reduce and scan with kernels that are compiled at run time (JIT).
#pragma once

#include "gpu/device.h"

namespace gpu {

// Declines the call if there is no compiler, or if the kernels would have too many parameters.
void require_jit_support(Driver& driver, const par_request& request);

void run_jit(Device& device, const par_request& request);

// `program` has the request's kernels, and `operands` are their PAR_OPERANDS.
void run_tiled(const DeviceTraits& traits, ScratchPool& pool, const par_request& request,
               const Program& program, std::span<const Argument> operands);

}  // namespace gpu
