// A program that links this can make the allocations of libpar and its plugins fail: each `new`, and each
// mapping of libpar's. The program's own never fail.
#pragma once

#include <cstddef>
#include <functional>

namespace tests {

struct Shortage {
    size_t step;    // how many allocations succeed first
    bool is_final;  // or else only that one fails
};

// Returns whether `work` got as far as the step.
bool run_short_of_memory(Shortage shortage, const std::function<void()>& work);

struct LiveMemory {
    ptrdiff_t blocks;  // from anyone's `new`
    ptrdiff_t mapped_bytes;

    friend bool operator==(const LiveMemory&, const LiveMemory&) = default;
    LiveMemory operator-(const LiveMemory& before) const {
        return {blocks - before.blocks, mapped_bytes - before.mapped_bytes};
    }
};

LiveMemory live_memory();

// All that anyone's `new` and libpar's mappings have asked for so far, whether or not it has been freed.
size_t bytes_requested();

}  // namespace tests
