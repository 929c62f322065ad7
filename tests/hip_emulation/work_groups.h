#pragma once

#include <functional>

namespace emulation {

inline constexpr unsigned kMostThreads = 1024;

// Calls the kernel once for each thread. Only one thread of the host may do so at a time.
void run_kernel(unsigned groups, unsigned threads, unsigned wavefront_size,
                const std::function<void()>& kernel);

}  // namespace emulation
