#include "device_context.h"

#include <utility>

#include "process_guards.h"

namespace gpu::opencl {

DeviceContext::DeviceContext(cl_device_id id)
    : device_(id), context_(nullptr, clReleaseContext), queue_(nullptr, clReleaseCommandQueue) {
    const SignalHandlerGuard signals;
    cl_int error = CL_SUCCESS;
    context_.reset(clCreateContext(nullptr, 1, &device_, nullptr, nullptr, &error));
    check(error, "creating a context");
    queue_.reset(clCreateCommandQueueWithProperties(context_.get(), device_, nullptr, &error));
    check(error, "creating a queue");
}

cl_command_queue DeviceContext::queue_for(Stream stream) const {
    if (stream != nullptr)
        throw Failure(PAR_ERROR_UNSUPPORTED, "it has an OpenCL context of its own, so it takes no stream");
    return queue_.get();
}

void DeviceContext::track(Owned<cl_event> event) {
    // The command is already queued, so a failed flush must not throw. `wait` will see the failure.
    clFlush(queue_.get());
    const std::lock_guard lock(mutex_);
    retire_completed_events();
    pending_events_.push_back(std::move(event));
}

void DeviceContext::retire_completed_events() {
    for (; !pending_events_.empty(); pending_events_.pop_front()) {
        cl_int state = CL_COMPLETE;
        clGetEventInfo(pending_events_.front().get(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state,
                       nullptr);
        if (state > CL_COMPLETE) return;
        if (state != CL_COMPLETE) failure_ = state;
    }
}

// Failed queued work cannot be retried, so even running out of memory is reported as PAR_ERROR_DEVICE.
void DeviceContext::wait() {
    const cl_int finished = clFinish(queue_.get());
    const std::lock_guard lock(mutex_);
    retire_completed_events();
    const cl_int failure = std::exchange(failure_, CL_SUCCESS);
    run_overwriting(true, [&] { check(finished != CL_SUCCESS ? finished : failure, "queued work"); });
}

}  // namespace gpu::opencl
