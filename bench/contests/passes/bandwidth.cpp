#include "bandwidth.h"

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include <algorithm>
#include <cstring>

namespace bench {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr size_t kLineBytes = 64;

template <bool kStreams>
void copy(const void* from_any, void* to_any, size_t bytes) {
    const auto* from = static_cast<const uint8_t*>(from_any);
    auto* to = static_cast<uint8_t*>(to_any);
    const size_t head = std::min<size_t>((0 - reinterpret_cast<uintptr_t>(to)) % kLineBytes, bytes);
    const size_t end = bytes - (bytes - head) % kLineBytes;
    std::memcpy(to, from, head);
    std::memcpy(to + end, from + end, bytes - end);
#pragma omp parallel
    {
        const hn::CappedTag<uint8_t, kLineBytes> d;
#pragma omp for schedule(static) nowait
        for (size_t offset = head; offset < end; offset += hn::MaxLanes(d)) {
            if constexpr (kStreams) {
                hn::Stream(hn::LoadU(d, from + offset), d, to + offset);
            } else {
                hn::Store(hn::LoadU(d, from + offset), d, to + offset);
            }
        }
        hwy::FlushStream();
    }
}

}  // namespace

void copy_through_cache(const void* from, void* to, size_t bytes) { copy<false>(from, to, bytes); }
void copy_past_cache(const void* from, void* to, size_t bytes) { copy<true>(from, to, bytes); }

// Four streams on each thread, which are faster than one.
uint32_t read_words(const void* from, size_t bytes) {
    using Word [[gnu::may_alias]] = uint32_t;
    const Word* words = static_cast<const Word*>(from);
    const size_t count = bytes / sizeof(Word);
    const size_t quarter = count / 4;
    uint32_t all = 0;
#pragma omp parallel for simd schedule(static) reduction(^ : all)
    for (size_t j = 0; j < quarter; ++j)
        all ^= words[j] ^ words[j + quarter] ^ words[j + 2 * quarter] ^ words[j + 3 * quarter];
    for (size_t j = 4 * quarter; j < count; ++j) all ^= words[j];
    return all;
}

}  // namespace bench
