// Scratch that a segmented call sets aside for its longest segment before it changes any data, so that it
// cannot run out of memory half way.
#pragma once

#include <mutex>

#include "host/runtime/host.h"
#include "support/arrays.h"

namespace libpar::host {

class Reserve {
public:
    Reserve(const Host& host, size_t bytes)
        : scratch_(host.scratch, round_up(bytes, kCacheLineBytes)),
          pool_(std::span(scratch_.data(), round_up(bytes, kCacheLineBytes)), host.scratch) {}

    // Calls work(a host like this one, whose scratch is the reserve). Threads take turns.
    template <class Work>
    void use(const Host& host, const Work& work) {
        const std::lock_guard turn(mutex_);
        const Host own{host.executor, host.threads, host.instruction_set, pool_, host.deterministic};
        work(own);
        if (own.executor_failure) host.executor_failure = own.executor_failure;
    }

    // `work` changes nothing if it runs out of memory.
    template <class Work>
    void use_if_short(const Host& host, const Work& work) {
        try {
            return work(host);
        } catch (const std::exception& failure) {
            if (!is_out_of_memory(failure)) throw;
        }
        use(host, work);
    }

private:
    Scratch scratch_;
    ScratchPool pool_;
    std::mutex mutex_;
};

}  // namespace libpar::host
