#include "driver.h"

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

}  // namespace

// A driver's threads crash if they are still compiling or running when its static objects go. Some of those
// are made late, and so go before any exit handler runs. Only a thread's own objects go earlier.
class OpenclDriver::FinishedAtExit {
public:
    FinishedAtExit() = default;
    FinishedAtExit(const FinishedAtExit&) = delete;
    FinishedAtExit& operator=(const FinishedAtExit&) = delete;

    ~FinishedAtExit() {
        for (uint32_t device = 0; getpid() == process_ && device < device_count(); ++device) {
            auto& driver = static_cast<OpenclDriver&>(driver_of(device));
            std::unique_lock lock(driver.mutex_);
            const Connection* connection = driver.connection_.get();
            lock.unlock();
            if (connection != nullptr) clFinish(connection->queue.get());
        }
    }

private:
    pid_t process_ = getpid();
};

OpenclDriver::OpenclDriver(cl_device_id device)
    : Driver(traits_of(device)),
      device_(device),
      floats_(device),
      compiler_(device, floats_.rounds_f32_division, [this]() -> const Connection& { return connection(); }) {
}

uintptr_t OpenclDriver::enter() {
    // For when a thread that never used the device ends the process.
    static const FinishedAtExit kForProcess;
    thread_local const FinishedAtExit kForThread;
    return 0;
}

const Connection& OpenclDriver::connection() {
    const std::lock_guard lock(mutex_);
    if (!connection_) connection_ = std::make_unique<Connection>(device_);
    return *connection_;
}

void* OpenclDriver::allocate(size_t bytes) {
    void* data = clSVMAlloc(connection().context.get(), CL_MEM_READ_WRITE, bytes, 0);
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
    wait(nullptr);
    const std::lock_guard lock(mutex_);
    allocations_.erase(static_cast<char*>(data));
    clSVMFree(connection_->context.get(), data);
}

bool OpenclDriver::owns(const void* data, size_t bytes) {
    const auto* first = static_cast<const char*>(data);
    const std::lock_guard lock(mutex_);
    const auto found = allocations_.lower_bound(first);
    return found != allocations_.end() && first + bytes <= found->first + found->second;
}

void OpenclDriver::copy(Stream stream, par_direction direction, void* to, const void* from, size_t bytes) {
    cl_command_queue queue = connection().queue_for(stream);
    const cl_bool blocks = direction != PAR_ON_DEVICE ? CL_TRUE : CL_FALSE;
    check(clEnqueueSVMMemcpy(queue, blocks, to, from, bytes, 0, nullptr, nullptr), "a copy");
    clFlush(queue);
}

// A stream has been declined, so it has no work.
void OpenclDriver::wait(Stream /*stream*/) {
    check(clFinish(connection().queue.get()), "waiting for the queue");
}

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
