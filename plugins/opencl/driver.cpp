#include "driver.h"

#include <cxxabi.h>
#include <unistd.h>

#include "gpu/arrays.h"
#include "gpu/kernel_cache.h"
#include "gpu/plugin.h"
#include "gpu_kernel_texts.h"
#include "radix_sort.h"

namespace gpu::opencl {
namespace {

// All work is on one queue, and so in order already.
class NoEvent final : public Event {
public:
    void record(Stream /*stream*/) override {}
    void hold_back(Stream /*stream*/) override {}
    bool has_passed() override { return true; }
    void wait() override {}
};

// A driver's threads crash if they are still at work when its static objects go.
void finish_at_exit(Connection& connection) {
    static const pid_t kOwner = getpid();
    const auto finish = [](void* queue) {
        if (getpid() == kOwner) static_cast<Connection*>(queue)->finish();
    };
    abi::__cxa_atexit(finish, &connection, nullptr);
}

}  // namespace

OpenclDriver::OpenclDriver(cl_device_id device)
    : Driver(traits_of(device)),
      device_(device),
      floats_(device),
      compiler_(device, floats_.rounds_f32_division, [this]() -> Connection& { return connection(); }) {}

void OpenclDriver::vet(const par_request& request) const {
    compiler_.require_safe();
    floats_.vet(request);
}

Connection& OpenclDriver::connection() {
    const std::lock_guard lock(mutex_);
    if (!connection_) {
        connection_ = std::make_unique<Connection>(device_);
        finish_at_exit(*connection_);
    }
    return *connection_;
}

void* OpenclDriver::allocate(size_t bytes) {
    void* data = clSVMAlloc(connection().context(), CL_MEM_READ_WRITE, bytes, 0);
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
    connection().finish();
    const std::lock_guard lock(mutex_);
    allocations_.erase(static_cast<char*>(data));
    clSVMFree(connection_->context(), data);
}

bool OpenclDriver::owns(const void* data, size_t bytes) {
    const auto* first = static_cast<const char*>(data);
    const std::lock_guard lock(mutex_);
    const auto found = allocations_.lower_bound(first);
    return found != allocations_.end() && first + bytes <= found->first + found->second;
}

void OpenclDriver::copy(Stream stream, par_direction direction, void* to, const void* from, size_t bytes) {
    const cl_bool blocks = direction != PAR_ON_DEVICE ? CL_TRUE : CL_FALSE;
    connection().queue_work(stream, "a copy", [&](cl_command_queue queue, cl_event* event) {
        return clEnqueueSVMMemcpy(queue, blocks, to, from, bytes, 0, nullptr, event);
    });
}

// A stream has been declined, so it has no work.
void OpenclDriver::wait(Stream /*stream*/) { connection().wait(); }

std::unique_ptr<Event> OpenclDriver::make_event() { return std::make_unique<NoEvent>(); }

const Program& OpenclDriver::fixed_program(size_t key_bytes) {
    const std::lock_guard lock(programs_mutex_);
    std::unique_ptr<Program>& program = fixed_programs_[key_bytes];
    if (!program) {
        program = build_program(*this, disk_cache(),
                                print_prelude(compiler_.dialect(), traits.group_size) +
                                    (key_bytes == 0 ? texts::kMove : radix_sort_source(key_bytes)));
    }
    return *program;
}

const Program& OpenclDriver::movers() { return fixed_program(0); }

// A sort asks this first, and must have its kernels before it changes anything.
size_t OpenclDriver::sort_scratch_bytes(const PackedSort& job) {
    movers();
    fixed_program(size_of(job.keys.type));
    return radix_sort_scratch_bytes(*this, job);
}

void OpenclDriver::sort(Stream stream, const PackedSort& job, void* scratch) {
    radix_sort(*this, fixed_program(size_of(job.keys.type)), stream, job, scratch);
}

}  // namespace gpu::opencl
