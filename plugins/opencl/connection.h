#pragma once

#include <deque>
#include <mutex>

#include "api.h"
#include "gpu/driver.h"

namespace gpu::opencl {

// A device that has been started. Its one queue is in order.
class Connection {
public:
    explicit Connection(cl_device_id id);

    cl_device_id device() const { return device_; }
    cl_context context() const { return context_.get(); }

    // enqueue(queue, event) is a clEnqueue function's call. It declines the caller's stream.
    template <class Enqueue>
    void queue_work(Stream stream, const char* what, const Enqueue& enqueue) {
        cl_event event = nullptr;
        check(enqueue(queue_for(stream), &event), what);
        follow(Owned<cl_event>(event, clReleaseEvent));
    }

    // Keeps a failure for `wait`.
    void finish() noexcept { clFinish(queue_.get()); }
    void wait();

private:
    cl_command_queue queue_for(Stream stream) const;
    void follow(Owned<cl_event> event);
    void drop_ended_work();

    cl_device_id device_;
    Owned<cl_context> context_;
    Owned<cl_command_queue> queue_;

    // clFinish need not report work that failed, but its event does.
    std::mutex mutex_;
    std::deque<Owned<cl_event>> work_;
    cl_int failure_ = CL_SUCCESS;
};

}  // namespace gpu::opencl
