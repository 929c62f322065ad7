#pragma once

#include <functional>

#include "api.h"
#include "gpu/driver.h"

namespace gpu::opencl {

// A device that has been started. Its one queue is in order.
struct Connection {
    explicit Connection(cl_device_id id);

    // Declines the caller's stream.
    cl_command_queue queue_for(Stream stream) const;

    cl_device_id device;
    Owned<cl_context> context;
    Owned<cl_command_queue> queue;
};

// The driver's own.
class DriverCompiler final : public Compiler {
public:
    // `connection` starts the device if need be.
    DriverCompiler(cl_device_id device, bool rounds_f32_division,
                   std::function<const Connection&()> connection);

    std::string identity() const override { return identity_; }
    std::string dialect() const override;
    std::string compile(const std::string& source) const override;

    std::unique_ptr<Program> load(const std::string& image, size_t group_size) const;

private:
    std::string options_;
    std::string identity_;
    std::function<const Connection&()> connection_;
};

}  // namespace gpu::opencl
