#pragma once

#include <cstdint>
#include <mutex>

namespace libpar {

// The core's locks, in the order in which they may be nested. The first two are held around code that is not
// libpar's, and may be waiting for the thread that forks. A device's queues have mutexes of their own, since
// a child cannot use the device.
enum class Lock : uint8_t {
    kPlugins,  // a fork waits for it briefly: see ForkHistory::while_starting
    kSink,     // likewise: see ForkHistory::forks_inside_sink
    kState,    // held across fork, so a child never inherits the data behind it half changed
    kCount
};

[[nodiscard]] std::unique_lock<std::mutex> hold(Lock lock);
[[nodiscard]] std::unique_lock<std::mutex> try_to_hold(Lock lock);

// Gives up after longer than a host backend takes to start when nothing is in its way.
[[nodiscard]] std::unique_lock<std::mutex> wait_briefly_for(Lock lock);

// For the handlers of a fork, which lock in one function and unlock in another.
std::mutex& mutex_of(Lock lock);

}  // namespace libpar
