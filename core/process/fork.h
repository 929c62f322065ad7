#pragma once

#include <cstdint>

namespace libpar {

// 0 in the process that loaded libpar, and one more in each child.
uint32_t fork_generation();

// Whether this process was forked from one that had started threads, which any runtime may have owned.
bool forked_from_threads();

// Whether libpar was loaded into a forked child, and so knows nothing of the parent.
bool loaded_after_fork();

// Whether a library was half loaded when this process was forked. Loading one here could then crash.
bool forked_while_loading();

// Whether a plugin was half started when this process was forked. Lock::kPlugins is then never free.
bool forked_while_starting();

// How many of the forks that led to this process came while the log's sink was running.
uint32_t forks_inside_sink();

// Lives around a use of the dynamic linker. That cannot be done under a lock, so a fork may come in the
// middle of it.
class Loading {
public:
    Loading();
    Loading(const Loading&) = delete;
    Loading& operator=(const Loading&) = delete;
    ~Loading();
};

}  // namespace libpar
