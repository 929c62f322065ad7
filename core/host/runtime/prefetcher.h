// Software prefetching for the host's loops.
#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "host/runtime/tuning.h"
#include "support/arrays.h"

namespace libpar::host {

[[gnu::always_inline]] inline void prefetch_to_l1(const std::byte* first, size_t bytes) {
    for (size_t offset = 0; offset < bytes; offset += kCacheLineBytes) __builtin_prefetch(first + offset);
}

[[gnu::always_inline]] inline void prefetch_to_l2(const std::byte* first, size_t bytes) {
    for (size_t offset = 0; offset < bytes; offset += kCacheLineBytes)
        __builtin_prefetch(first + offset, 0, 2);
}

// Calls body(j) for each element of a packed array, and prefetches kPrefetchedBytes ahead.
template <class Body>
[[gnu::always_inline]] inline void for_each_prefetching(const std::byte* elements, size_t element_size,
                                                        size_t count, const Body& body) {
    constexpr size_t kStep = kCacheLineBytes / sizeof(uint64_t);
    size_t j = 0;
    for (; j + kStep <= count; j += kStep) {
        __builtin_prefetch(elements + j * element_size + kPrefetchedBytes);
#pragma GCC unroll 8
        for (size_t k = 0; k < kStep; ++k) body(j + k);
    }
    for (; j < count; ++j) body(j);
}

// Memory that will soon be read or written. Unused ranges are empty.
using PrefetchRanges = std::array<std::span<const std::byte>, 4>;

// Spreads the prefetches of some ranges over the steps of a loop. A core has about ten line fill buffers and
// stalls when all are busy, so prefetching is free only a few lines at a time, between other work.
class Prefetcher {
public:
    Prefetcher(const PrefetchRanges& upcoming, size_t steps) : ranges_(upcoming) {
        size_t bytes = 0;
        for (const auto range : ranges_) bytes += range.size();
        if (bytes != 0)
            bytes_per_step_ = std::min(round_up(bytes / (steps + 1) + 1, kCacheLineBytes), kMostBytesPerStep);
    }

    [[gnu::always_inline]] void step() {
        while (ranges_[current_].empty()) {
            if (current_ + 1 == ranges_.size()) return;
            ++current_;
        }
        auto& range = ranges_[current_];
        const size_t bytes = std::min(bytes_per_step_, range.size());
        prefetch_to_l2(range.data(), bytes);
        range = range.subspan(bytes);
    }

private:
    // A loop with too few steps leaves the rest unfetched, rather than stall on a longer burst.
    static constexpr size_t kMostBytesPerStep = 32 * kCacheLineBytes;

    PrefetchRanges ranges_;
    size_t current_ = 0;
    size_t bytes_per_step_ = 0;
};

}  // namespace libpar::host
