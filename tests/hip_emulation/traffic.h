// Counts the global memory that a work-group reads and writes, in whole cache lines.
#pragma once

#include <cstddef>
#include <unordered_set>

namespace emulation {

inline constexpr size_t kLineBytes = 64;

struct TouchedLines {
    std::unordered_set<const char*> read;
    std::unordered_set<const char*> written;

    size_t bytes() const { return (read.size() + written.size()) * kLineBytes; }
};

// Instrumented kernels add to these lines from now on, or to none if it is null.
void record_accesses_in(TouchedLines* lines);

}  // namespace emulation
