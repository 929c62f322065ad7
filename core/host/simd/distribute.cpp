#include "host/simd/distribute.h"

#include <algorithm>

#include "host/runtime/prefetcher.h"
#include "host/simd/dispatch.h"
#include "host/simd/streaming.h"
#include "support/arrays.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "host/simd/distribute.cpp"
#include <hwy/foreach_target.h>

#include "host/simd/streaming-inl.h"

// A bucket's buffer mirrors the aligned kWriteBufferBytes of output that start at its next address.
HWY_BEFORE_NAMESPACE();
namespace libpar::host::HWY_NAMESPACE {
namespace {

// Writes the first `filled` bytes of the bucket's buffer, except those before this thread's first place in
// the bucket, which belong to another thread or bucket.
HWY_NOINLINE void flush_partly(const Distribution& target, size_t bucket, size_t filled) {
    const std::byte* start = target.out + target.starts[bucket] * target.element_size;
    std::byte* end = target.next[bucket] + filled;
    const size_t own = std::min<size_t>(filled, end - start);
    std::memcpy(end - own, target.buffers + bucket * kWriteBufferBytes + filled - own, own);
}

HWY_INLINE void flush(const Distribution& target, size_t bucket) {
    std::byte* const to = target.next[bucket];
    if (HWY_LIKELY(to >= target.out + target.starts[bucket] * target.element_size)) {
        stream_lines(to, target.buffers + bucket * kWriteBufferBytes, kWriteBufferBytes);
    } else {
        flush_partly(target, bucket, kWriteBufferBytes);
    }
    target.next[bucket] = to + kWriteBufferBytes;
    target.cursors[bucket] -= kWriteBufferBytes;
}

template <size_t kSize>
void distribute_through_buffers(const Distribution& target, const std::byte* in, const uint32_t* buckets,
                                size_t count) {
    uint32_t* const cursors = target.cursors;
    std::byte* const buffers = target.buffers;
#pragma GCC unroll 8
    for (size_t j = 0; j < count; ++j) {
        const size_t bucket = buckets[j];
        const uint32_t cursor = cursors[bucket];
        std::memcpy(buffers + cursor, in + j * kSize, kSize);
        cursors[bucket] = cursor + kSize;
        if (HWY_LIKELY((cursor + kSize) % kWriteBufferBytes != 0)) continue;
        flush(target, bucket);
        // Each flush prefetches as many bytes of input as it has written.
        prefetch_to_l2(in + j * kSize + kPrefetchedBytes, kWriteBufferBytes);
    }
}

void distribute_buffered(const Distribution& target, const std::byte* in, const uint32_t* buckets,
                         size_t count) {
    switch (target.element_size) {
        case 1: return distribute_through_buffers<1>(target, in, buckets, count);
        case 2: return distribute_through_buffers<2>(target, in, buckets, count);
        case 4: return distribute_through_buffers<4>(target, in, buckets, count);
        case 8: return distribute_through_buffers<8>(target, in, buckets, count);
        default: return distribute_through_buffers<16>(target, in, buckets, count);
    }
}

}  // namespace
}  // namespace libpar::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace libpar::host {

void begin_distribution(const Distribution& target) {
    for (size_t bucket = 0; bucket < target.bucket_count; ++bucket) {
        target.next[bucket] = target.out + target.starts[bucket] * target.element_size;
        if (target.buffers == nullptr) continue;
        const size_t filled = reinterpret_cast<uintptr_t>(target.next[bucket]) % kWriteBufferBytes;
        target.next[bucket] -= filled;
        target.cursors[bucket] = static_cast<uint32_t>(bucket * kWriteBufferBytes + filled);
    }
}

void distribute(InstructionSet instruction_set, const Distribution& target, const std::byte* in,
                const uint32_t* buckets, size_t count) {
    static constexpr auto kBuffered = LIBPAR_PER_INSTRUCTION_SET(distribute_buffered);
    if (target.buffers != nullptr) return kBuffered[instruction_set](target, in, buckets, count);
    with_element_size(target.element_size, [=, next = target.next](auto size) {
        for_each_prefetching(in, size, count, [=](size_t j) {
            const uint32_t bucket = buckets[j];
            std::byte* place = next[bucket];
            next[bucket] = place + size;
            std::memcpy(place, in + j * size, size);
            // Stores that miss the cache are serialised, whereas prefetches overlap.
            prefetch_to_l2(place + kCacheLineBytes, 1);
        });
    });
}

void finish_distribution(const Distribution& target) {
    if (target.buffers == nullptr) return;
    for (size_t bucket = 0; bucket < target.bucket_count; ++bucket) {
        HWY_STATIC_DISPATCH(flush_partly)(target, bucket, target.cursors[bucket] % kWriteBufferBytes);
    }
    finish_streaming();
}

}  // namespace libpar::host
#endif
