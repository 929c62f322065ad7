#pragma once

#include <cstdint>
#include <mutex>

namespace libpar {

// The core's locks, in the order in which they may be nested. They are held across fork, so a child never
// inherits one that is taken, or the data behind it half changed. A device's queues have mutexes of their
// own, since a child cannot use the device.
enum class Lock : uint8_t { kPlugins, kLog, kMemory, kCount };

[[nodiscard]] std::unique_lock<std::mutex> hold(Lock lock);
[[nodiscard]] std::unique_lock<std::mutex> try_to_hold(Lock lock);

// 0 in the process that loaded libpar, and one more in each child.
uint32_t fork_generation();

// Whether this process was forked from one that had started threads, which any runtime may have owned.
bool forked_from_threads();

// Whether libpar was loaded into a forked child, and so knows nothing of the parent.
bool loaded_after_fork();

// Whether a library was half loaded when this process was forked. Loading one here could then crash.
bool forked_while_loading();

// Lives around a dlopen. That cannot be done under a lock, so a fork may come in the middle of it.
class Loading {
public:
    Loading();
    Loading(const Loading&) = delete;
    Loading& operator=(const Loading&) = delete;
    ~Loading();
};

}  // namespace libpar
