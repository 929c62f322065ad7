#pragma once

#include <map>
#include <mutex>

#include "capabilities.h"
#include "compiler.h"

namespace gpu::opencl {

// Device memory is coarse-grained shared virtual memory, which has addresses that can be offset.
class OpenclDriver final : public Driver {
public:
    explicit OpenclDriver(cl_device_id device);

    const Compiler& compiler() override { return compiler_; }
    void vet(const par_request& request) const override;

    uintptr_t enter() override { return 0; }
    void leave(uintptr_t /*before*/) noexcept override {}

    void* allocate(size_t bytes) override;
    void release(void* data) override;
    void copy(Stream stream, par_direction direction, void* to, const void* from, size_t bytes) override;
    void wait(Stream stream) override;
    std::unique_ptr<Event> make_event() override;
    std::unique_ptr<Program> load(const std::string& image) override {
        return compiler_.load(image, traits.group_size);
    }
    const Program& movers() override;
    size_t sort_scratch_bytes(const PackedSort& job) override;
    void sort(Stream stream, const PackedSort& job, void* scratch) override;

    bool owns(const void* data, size_t bytes);

private:
    Connection& connection();
    // For keys of this many bytes, or with 0 the movers.
    const Program& fixed_program(size_t key_bytes);

    cl_device_id device_;
    FloatFeatures floats_;
    DriverCompiler compiler_;

    std::mutex mutex_;
    std::unique_ptr<Connection> connection_;
    std::map<const char*, size_t, std::greater<>> allocations_;

    std::mutex programs_mutex_;
    std::map<size_t, std::unique_ptr<Program>> fixed_programs_;
};

}  // namespace gpu::opencl
