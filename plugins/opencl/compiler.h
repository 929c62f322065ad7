#pragma once

#include <functional>

#include "device_context.h"

namespace gpu::opencl {

// Compiles and loads kernels with the OpenCL driver's own compiler.
class DriverCompiler final : public Compiler {
public:
    // `device_context` creates the device's context on first use.
    DriverCompiler(cl_device_id device, bool rounds_f32_division,
                   std::function<DeviceContext&()> device_context);

    std::string identity() const override { return identity_; }
    std::string dialect() const override;
    std::string compile(const std::string& source) const override;

    std::unique_ptr<Program> load(const std::string& image, size_t group_size) const;

    void require_safe() const;

private:
    bool is_pocl_;
    std::string options_;
    std::string identity_;
    std::function<DeviceContext&()> device_context_;
};

}  // namespace gpu::opencl
