#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>

namespace libpar {

// All of the core's locks, in the order in which they may be nested. They are held across fork, so a
// child never inherits one that is taken, or the data behind it half changed.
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

// The value in `slot`, made on first use and never destroyed, so that it still serves static
// destructors. Racing threads may each make one, and all get the same. Unlike a function's static
// variable, this cannot hang in a child that was forked while another thread was making it.
template <class T, class Make>
T& once(std::atomic<T*>& slot, const Make& make) {
    T* value = slot.load(std::memory_order_acquire);
    if (value != nullptr) return *value;
    std::unique_ptr<T> made = make();
    if (slot.compare_exchange_strong(value, made.get(), std::memory_order_acq_rel)) return *made.release();
    return *value;
}

}  // namespace libpar
