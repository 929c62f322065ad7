// What a device can do, and what follows for libpar's promises.
#pragma once

#include "api.h"
#include "gpu/driver.h"

namespace gpu::opencl {

DeviceTraits traits_of(cl_device_id device);

struct FloatFeatures {
    explicit FloatFeatures(cl_device_id device);

    // Declines a request whose results would not be the host's.
    void vet(const par_request& request) const;

    bool has_f64;
    bool has_full_f32;  // with denormals, infinities and NaNs, rounded to nearest
    bool rounds_f32_division;
};

}  // namespace gpu::opencl
