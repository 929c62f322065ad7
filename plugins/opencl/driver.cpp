#include "driver.h"

#include <cxxabi.h>
#include <unistd.h>

#include "gpu/kernel_cache.h"
#include "gpu/plugin.h"
#include "gpu_kernel_texts.h"

namespace gpu::opencl {
namespace {

// Events have nothing to do, since all work is on one in-order queue.
class NoEvent final : public Event {
public:
    void record(Stream /*stream*/) override {}
    void make_stream_wait(Stream /*stream*/) override {}
    bool is_complete() override { return true; }
    void wait() override {}
};

// A driver's threads crash if they are still working when its static objects are destroyed.
void finish_at_exit(DeviceContext& device_context) {
    static const pid_t kOwner = getpid();
    const auto finish = [](void* queue) {
        if (getpid() == kOwner) static_cast<DeviceContext*>(queue)->finish();
    };
    abi::__cxa_atexit(finish, &device_context, nullptr);
}

}  // namespace

OpenclDriver::OpenclDriver(cl_device_id device)
    : Driver(traits_of(device)),
      device_(device),
      floats_(device),
      compiler_(device, floats_.rounds_f32_division,
                [this]() -> DeviceContext& { return device_context(); }) {}

void OpenclDriver::require_support(uint64_t uses) const {
    compiler_.require_safe();
    floats_.require_support(uses);
}

DeviceContext& OpenclDriver::device_context() {
    const std::lock_guard lock(mutex_);
    if (!device_context_) {
        device_context_ = std::make_unique<DeviceContext>(device_);
        finish_at_exit(*device_context_);
    }
    return *device_context_;
}

void* OpenclDriver::allocate(size_t bytes) {
    void* data = clSVMAlloc(device_context().context(), CL_MEM_READ_WRITE, bytes, 0);
    if (data == nullptr) {
        throw Failure(PAR_ERROR_MEMORY,
                      "it has no room for " + std::to_string(bytes) + " bytes (one allocation may have " +
                          std::to_string(device_info<cl_ulong>(device_, CL_DEVICE_MAX_MEM_ALLOC_SIZE)) + ')');
    }
    const std::lock_guard lock(mutex_);
    allocations_[static_cast<char*>(data)] = bytes;
    return data;
}

void OpenclDriver::release(void* data) {
    device_context().finish();
    const std::lock_guard lock(mutex_);
    allocations_.erase(static_cast<char*>(data));
    clSVMFree(device_context_->context(), data);
}

bool OpenclDriver::owns(const void* data, size_t bytes) {
    const auto* first = static_cast<const char*>(data);
    const std::lock_guard lock(mutex_);
    const auto found = allocations_.lower_bound(first);
    return found != allocations_.end() && first + bytes <= found->first + found->second;
}

void OpenclDriver::copy(Stream stream, par_direction direction, void* to, const void* from, size_t bytes) {
    const cl_bool blocks = direction != PAR_ON_DEVICE ? CL_TRUE : CL_FALSE;
    device_context().queue_work(stream, "a copy", [&](cl_command_queue queue, cl_event* event) {
        return clEnqueueSVMMemcpy(queue, blocks, to, from, bytes, 0, nullptr, event);
    });
}

void OpenclDriver::clear(Stream stream, void* data, size_t bytes) {
    static constexpr uint32_t kZero = 0;
    device_context().queue_work(stream, "a fill", [&](cl_command_queue queue, cl_event* event) {
        return clEnqueueSVMMemFill(queue, data, &kZero, sizeof kZero, bytes, 0, nullptr, event);
    });
}

// The stream is ignored, since work for any but the default one was declined.
void OpenclDriver::wait(Stream /*stream*/) { device_context().wait(); }

std::unique_ptr<Event> OpenclDriver::make_event() { return std::make_unique<NoEvent>(); }

const Program& OpenclDriver::move_kernels() {
    const std::lock_guard lock(move_kernels_mutex_);
    if (!move_kernels_) {
        Recipe recipe(1);
        recipe.include(texts::kMove);
        move_kernels_ = build_program(
            *this, disk_cache(),
            print_program(recipe, compiler_.dialect(), traits.group_size, traits.most_arguments));
    }
    return *move_kernels_;
}

}  // namespace gpu::opencl
