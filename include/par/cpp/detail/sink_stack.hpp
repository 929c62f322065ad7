// The C API has one log sink. This stack of the live par::log_sink objects keeps it set to the newest.
#pragma once

#include <pthread.h>

#include "par/log.h"

namespace par::detail {

// It is on the stack for as long as it lives. Shared libraries of different releases may share the stack, so
// rename this class whenever its members change.
class StackedSink {
public:
    StackedSink(par_log_fn write, void* user) noexcept : write_(write), user_(user) {
        static pthread_once_t once = PTHREAD_ONCE_INIT;
        pthread_once(&once, [] { pthread_atfork(nullptr, nullptr, clear_in_child); });
        update([this](StackedSink*& top) {
            below_ = top;
            top = this;
        });
    }
    StackedSink(const StackedSink&) = delete;
    StackedSink& operator=(const StackedSink&) = delete;

    ~StackedSink() {
        update([this](StackedSink*& top) {
            StackedSink** link = &top;
            while (*link != nullptr && *link != this) link = &(*link)->below_;
            if (*link == this) *link = below_;
        });
    }

private:
    struct Stack {
        pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
        StackedSink* top = nullptr;
    };

    // Default visibility lets the dynamic linker give all shared libraries the same stack.
    PAR_API static Stack& stack() {
        static Stack shared;
        return shared;
    }

    // The mutex and the parent's sinks may belong to threads that a forked child does not have.
    static void clear_in_child() { stack() = Stack(); }

    template <class Change>
    static void update(const Change& change) {
        Stack& sinks = stack();
        pthread_mutex_lock(&sinks.mutex);
        change(sinks.top);
        if (sinks.top != nullptr) {
            par_set_log_sink(sinks.top->write_, sinks.top->user_);
        } else {
            par_set_log_sink(nullptr, nullptr);
        }
        pthread_mutex_unlock(&sinks.mutex);
    }

    par_log_fn write_;
    void* user_;
    StackedSink* below_ = nullptr;
};

}  // namespace par::detail
