#pragma once

#include "plugin/device.h"
#include "support/plugin_call.h"

namespace libpar {

// The core's only way into a device. A failure is thrown with the device's label, after finding out
// whether the device is lost.
class Queue {
public:
    Queue(Device& device, void* stream)
        : device_(&device),
          queue_{sizeof(par_queue), stream, device.index, 0},
          failures_(&device.failures_of(stream)),
          known_failures_(failures_->count) {}

    // How many failures of queued work came before this object's own work. `wait` throws for a later one.
    uint64_t known_failures() const { return known_failures_; }
    void answer_for_work_since(uint64_t failures) { known_failures_ = std::min(known_failures_, failures); }

    Device& device() const { return *device_; }
    const par_queue* handle() const { return &queue_; }

    void* allocate(par_purpose purpose, size_t bytes) const;
    void release(par_purpose purpose, void* data) const;
    void copy(par_direction direction, void* to, const void* from, size_t bytes) const;
    void copy_strided(const par_array& to, const par_array& from) const;
    // Of memory that the program allocated, on this device or another of its backend.
    uint32_t space_of(const par_array& array) const;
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
    // Whether the plugin's wait succeeds.
    bool try_to_wait() const;
    // Why queued work failed, if any has since this was last asked.
    std::optional<std::string> take_new_failure() const;

    Device* device_;
    par_queue queue_;
    QueueFailures* failures_;
    mutable uint64_t known_failures_;
};

}  // namespace libpar
