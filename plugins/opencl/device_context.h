#pragma once

#include <deque>
#include <mutex>

#include "api.h"
#include "gpu/driver.h"

namespace gpu::opencl {

// A device's OpenCL context, with its single in-order command queue.
class DeviceContext {
public:
    explicit DeviceContext(cl_device_id id);

    cl_device_id device() const { return device_; }
    cl_context context() const { return context_.get(); }

    // enqueue(queue, event) makes one clEnqueue* call. A stream other than the default is declined.
    template <class Enqueue>
    void queue_work(Stream stream, const char* what, const Enqueue& enqueue) {
        cl_event event = nullptr;
        check(enqueue(queue_for(stream), &event), what);
        track(Owned<cl_event>(event, clReleaseEvent));
    }

    // Waits for the queue, and leaves any failure for `wait` to report.
    void finish() noexcept { clFinish(queue_.get()); }
    void wait();

private:
    cl_command_queue queue_for(Stream stream) const;
    void track(Owned<cl_event> event);
    void retire_completed_events();

    cl_device_id device_;
    Owned<cl_context> context_;
    Owned<cl_command_queue> queue_;

    // The commands' events are kept because they report failures that clFinish need not.
    std::mutex mutex_;
    std::deque<Owned<cl_event>> pending_events_;
    cl_int failure_ = CL_SUCCESS;
};

}  // namespace gpu::opencl
