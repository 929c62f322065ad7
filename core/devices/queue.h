// A device and a stream on it: the core's only way into a device. After a failure it finds out whether the
// device is lost, and throws an error with the device's label.
#pragma once

#include "host/runtime/host.h"
#include "plugin/device.h"
#include "support/plugin_call.h"

namespace libpar {

// A queue that only frees an array must not touch its stream, which the program may have destroyed by then.
enum class Capture : uint8_t { kAsked, kNotAsked };

class Queue {
public:
    Queue(Device& device, void* stream, const par_allocator* allocator = nullptr,
          Capture capture = Capture::kAsked);

    // The number of queued failures that came before this object's work. `wait` throws only for later ones.
    uint64_t known_failures() const { return known_failures_; }
    void answer_for_work_since(uint64_t failures) { known_failures_ = std::min(known_failures_, failures); }

    Device& device() const { return *device_; }
    const par_queue* handle() const { return &queue_; }

    // Whether the program is capturing the stream into a graph, as it was when this object was made.
    bool is_capturing() const { return (queue_.flags & PAR_QUEUE_CAPTURING) != 0; }
    // Throws if it is, and so leaves the capture valid. `what` completes "which cannot ...".
    void refuse_in_capture(std::string_view what = "wait") const;

    void* allocate(par_purpose purpose, size_t bytes) const;
    void release(par_purpose purpose, void* data) const;
    void copy(par_direction direction, void* to, const void* from, size_t bytes) const;
    // This is for a copy between the host and the device, which the host's threads may share.
    void transfer(const host::Host& host, par_direction direction, void* to, const void* from,
                  size_t bytes) const;
    void copy_strided(const par_array& to, const par_array& from) const;
    // Gives the address by which the device reaches the pages.
    void* pin(std::span<std::byte> pages) const;
    void unpin(void* pages) const;
    // Finds which of the backend's devices holds memory that the program allocated itself.
    uint32_t space_of(const par_array& array) const;
    void wait() const;
    // Returns when the queue is empty, even if the device is lost. A later `wait` reports any failure.
    void drain() const noexcept;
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
    // A lost device's memory is gone anyway.
    void report_unless_lost(std::string_view action, const std::optional<Error>& error) const;
    // Whether the plugin's wait succeeds.
    bool try_to_wait() const;
    // Returns why queued work failed, if any has failed since the last call.
    std::optional<std::string> take_new_failure() const;

    Device* device_;
    par_queue queue_;
    QueueFailures* failures_;
    mutable uint64_t known_failures_;
};

}  // namespace libpar
