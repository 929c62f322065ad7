#include "connection.h"

#include <utility>

#include "host_process.h"

namespace gpu::opencl {

Connection::Connection(cl_device_id id)
    : device_(id), context_(nullptr, clReleaseContext), queue_(nullptr, clReleaseCommandQueue) {
    const KeptSignals signals;
    cl_int error = CL_SUCCESS;
    context_.reset(clCreateContext(nullptr, 1, &device_, nullptr, nullptr, &error));
    check(error, "creating a context");
    queue_.reset(clCreateCommandQueueWithProperties(context_.get(), device_, nullptr, &error));
    check(error, "creating a queue");
}

cl_command_queue Connection::queue_for(Stream stream) const {
    if (stream != nullptr)
        throw Failure(PAR_ERROR_UNSUPPORTED, "it has an OpenCL context of its own, so it takes no stream");
    return queue_.get();
}

void Connection::follow(Owned<cl_event> event) {
    // The work is queued, so a failure here must not read as if it were not. `wait` will see it.
    clFlush(queue_.get());
    const std::lock_guard lock(mutex_);
    drop_ended_work();
    work_.push_back(std::move(event));
}

void Connection::drop_ended_work() {
    for (; !work_.empty(); work_.pop_front()) {
        cl_int state = CL_COMPLETE;
        clGetEventInfo(work_.front().get(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, nullptr);
        if (state > CL_COMPLETE) return;
        if (state != CL_COMPLETE) failure_ = state;
    }
}

// The work has been lost whatever the cause, so a lack of memory is the device's failure too.
void Connection::wait() {
    const cl_int finished = clFinish(queue_.get());
    const std::lock_guard lock(mutex_);
    drop_ended_work();
    const cl_int failure = std::exchange(failure_, CL_SUCCESS);
    run_overwriting(true, [&] { check(finished != CL_SUCCESS ? finished : failure, "queued work"); });
}

}  // namespace gpu::opencl
