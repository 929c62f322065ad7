#pragma once

#include <functional>

#include "scheduler.h"

namespace emulation {

inline constexpr unsigned kMostThreads = 1024;

struct Launch {
    unsigned groups;
    unsigned threads;
    unsigned wavefront_size;
    Schedule schedule;
    bool counts_traffic;
    std::function<void()> kernel;
};

// Calls the kernel once for each thread, or returns false if it hangs. Only one thread of the host may do
// so at a time.
[[nodiscard]] bool run_kernel(const Launch& next);

}  // namespace emulation
