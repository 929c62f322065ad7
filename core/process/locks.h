// The core's global mutexes. They are in one place so that the fork handlers can take them all.
#pragma once

#include <cstdint>
#include <mutex>

namespace libpar {

// Locks are nested in this order. The first two are held around foreign code, which may be waiting for the
// thread that forks. A device's queues have their own mutexes, since a child cannot use the device.
enum class Lock : uint8_t {
    kPlugins,  // a fork waits for it briefly: see ForkHistory::while_starting
    kSink,     // likewise: see ForkHistory::forks_inside_sink
    kState,    // held across fork, so a child never inherits the data behind it half changed
    kCount
};

[[nodiscard]] std::unique_lock<std::mutex> hold(Lock lock);
[[nodiscard]] std::unique_lock<std::mutex> try_to_hold(Lock lock);

// Times out after longer than a host backend normally takes to start.
[[nodiscard]] std::unique_lock<std::mutex> wait_briefly_for(Lock lock);

// The fork handlers need the bare mutex, since they lock in one function and unlock in another.
std::mutex& mutex_of(Lock lock);

}  // namespace libpar
