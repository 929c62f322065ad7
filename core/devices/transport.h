#pragma once

#include <list>

#include "devices/queue.h"
#include "host/runtime/host.h"

namespace libpar {

// The program's hipStream_t or cudaStream_t, its allocator, and the device that they belong to.
struct Stream {
    const Device* device = nullptr;
    void* handle = nullptr;
    const par_allocator* allocator = nullptr;

    Queue queue_on(Device& wanted, Capture capture = Capture::kAsked) const {
        const bool is_own = &wanted == device;
        return {wanted, is_own ? handle : nullptr, is_own ? allocator : nullptr, capture};
    }
};

// Moves elements between any two places, for one call.
class Transport {
public:
    Transport(const host::Host& host, Stream stream) : host_(host), stream_(stream) {}

    const host::Host& host() const { return host_; }

    // It is the same object throughout the call, so that it reports a failure of any of the call's work.
    const Queue& queue(uint32_t space) const;

    // The arrays have one size and element size, and any spaces and strides. What is written to a device
    // may be only queued.
    void copy(const par_array& from, const par_array& to) const;

private:
    void copy_through(uint32_t space, const par_array& from, const par_array& to) const;

    const host::Host& host_;
    Stream stream_;
    mutable std::list<Queue> queues_;
};

// A packed array that lasts for one call, on the host or on a device.
class Buffer {
public:
    Buffer(const Transport& transport, uint32_t space, size_t size, par_type type);
    Buffer(const Buffer&) = delete;
    Buffer& operator=(const Buffer&) = delete;
    ~Buffer();

    const par_array& array() const { return array_; }

private:
    host::Scratch scratch_;
    std::optional<Queue> queue_;
    par_array array_;
};

}  // namespace libpar
