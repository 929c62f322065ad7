// Queries an OpenCL device's limits and floating-point features, to decide which calls it can run.
#pragma once

#include "api.h"
#include "gpu/driver.h"

namespace gpu::opencl {

DeviceTraits traits_of(cl_device_id device);

struct FloatFeatures {
    explicit FloatFeatures(cl_device_id device);

    // Declines a request whose results would differ from the host's.
    void require_support(uint64_t uses) const;

    bool has_f64;
    bool has_full_f32;  // with denormals, infinities and NaNs, rounded to nearest
    bool rounds_f32_division;
};

}  // namespace gpu::opencl
