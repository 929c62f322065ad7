#pragma once

#include <map>
#include <mutex>

#include "capabilities.h"
#include "compiler.h"

namespace gpu::opencl {

// The Driver for an OpenCL device. It allocates coarse-grained shared virtual memory (SVM), because the core
// offsets device pointers, which cl_mem handles do not allow.
class OpenclDriver final : public Driver {
public:
    explicit OpenclDriver(cl_device_id device);

    const Compiler& compiler() override { return compiler_; }
    void require_support(uint64_t uses) const override;

    void* allocate(size_t bytes) override;
    void release(void* data) override;
    void copy(Stream stream, par_direction direction, void* to, const void* from, size_t bytes) override;
    void clear(Stream stream, void* data, size_t bytes) override;
    void wait(Stream stream) override;
    void wait_for_all() override { device_context().finish(); }
    std::unique_ptr<Event> make_event() override;
    std::unique_ptr<Program> load(const std::string& image) override {
        return compiler_.load(image, traits.group_size);
    }
    const Program& move_kernels() override;

    bool owns(const void* data, size_t bytes);

private:
    DeviceContext& device_context();

    cl_device_id device_;
    FloatFeatures floats_;
    DriverCompiler compiler_;

    std::mutex mutex_;
    std::unique_ptr<DeviceContext> device_context_;
    std::map<const char*, size_t, std::greater<>> allocations_;

    std::mutex move_kernels_mutex_;
    std::unique_ptr<Program> move_kernels_;
};

}  // namespace gpu::opencl
