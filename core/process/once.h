#pragma once

#include <atomic>
#include <memory>

namespace libpar {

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
