// Lazy initialisation without a lock. The guard of a function's static variable would hang in a child that
// was forked while another thread held it. Racing threads may each make a value, and all get the same one.
#pragma once

#include <atomic>
#include <memory>
#include <utility>

#include "process/fork.h"

namespace libpar {

// Returns the value in `slot`, which `make` gives on first use.
template <class T, class Make>
T& once(std::atomic<T*>& slot, const Make& make) {
    T* value = slot.load(std::memory_order_acquire);
    if (value != nullptr) return *value;
    std::unique_ptr<T> made = make();
    if (slot.compare_exchange_strong(value, made.get(), std::memory_order_acq_rel)) return *made.release();
    return *value;
}

// Returns the process's one T. It is never destroyed, so that static destructors can still use it.
template <class T>
T& singleton() {
    static constinit std::atomic<T*> slot;
    return once(slot, [] { return std::make_unique<T>(); });
}

// Returns compute(), which is not 0, and remembers it for this call site. It allocates nothing.
template <class Compute>
auto remembered(const Compute& compute) {
    static constinit std::atomic<decltype(compute())> value = 0;
    if (value.load(std::memory_order_relaxed) == 0) value.store(compute(), std::memory_order_relaxed);
    return value.load(std::memory_order_relaxed);
}

// A value that is made on first use, and made again in a forked child or for a later `version`.
template <class T>
class PerProcess {
public:
    ~PerProcess() {
        for (Link* link = newest_.load(); link != nullptr;) delete std::exchange(link, link->inherited);
    }

    template <class Argument>
    const T& get(const Argument& argument, uint32_t version) {
        const uint32_t generation = fork_history().generation + version;
        Link* known = newest_.load(std::memory_order_acquire);
        if (known != nullptr && known->generation >= generation) return known->value;
        std::unique_ptr<Link> made(new Link{generation, known, T(argument)});
        if (newest_.compare_exchange_strong(known, made.get(), std::memory_order_acq_rel))
            return made.release()->value;
        return known->value;
    }

private:
    struct Link {
        uint32_t generation;
        Link* inherited;  // kept, since a call may still be using it
        T value;
    };

    std::atomic<Link*> newest_ = nullptr;
};

}  // namespace libpar
