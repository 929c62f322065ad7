#pragma once

#include <functional>

#include "connection.h"

namespace gpu::opencl {

// The driver's own.
class DriverCompiler final : public Compiler {
public:
    // `connection` starts the device if need be.
    DriverCompiler(cl_device_id device, bool rounds_f32_division, std::function<Connection&()> connection);

    std::string identity() const override { return identity_; }
    std::string dialect() const override;
    std::string compile(const std::string& source) const override;

    std::unique_ptr<Program> load(const std::string& image, size_t group_size) const;

    void require_safe() const;

private:
    bool is_pocl_;
    std::string options_;
    std::string identity_;
    std::function<Connection&()> connection_;
};

}  // namespace gpu::opencl
