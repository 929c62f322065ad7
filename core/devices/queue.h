#pragma once

#include "loader/device.h"
#include "support/plugin_call.h"

namespace libpar {

// The core's only way into a device. A failure is thrown with the device's label, after finding out
// whether the device is lost.
class Queue {
public:
    Queue(Device& device, void* stream)
        : device_(&device), queue_{sizeof(par_queue), stream, device.index, 0} {}

    Device& device() const { return *device_; }
    const par_queue* handle() const { return &queue_; }

    void* allocate(par_purpose purpose, size_t bytes) const;
    void release(par_purpose purpose, void* data) const;
    void copy(par_direction direction, void* to, const void* from, size_t bytes) const;
    void copy_strided(const par_array& to, const par_array& from) const;
    void wait() const;
    void trim() const;
    void require_alive() const;

    // `action` completes "failed to ...".
    template <class Call>
    void call(std::string_view action, const Call& function) const {
        require_alive();
        if (const std::optional<Error> error = call_plugin(function)) report(action, *error);
    }

private:
    [[noreturn]] void report(std::string_view action, const Error& error) const;
    std::optional<Error> try_to_wait() const;

    Device* device_;
    par_queue queue_;
};

}  // namespace libpar
