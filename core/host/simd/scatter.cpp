#include "host/simd/scatter.h"

#include <algorithm>

#include "host/simd/dispatch.h"
#include "host/simd/streaming.h"
#include "support/arrays.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "host/simd/scatter.cpp"
#include <hwy/foreach_target.h>

#include "host/simd/streaming-inl.h"

// A bucket's buffer mirrors the aligned kWriteBufferBytes of output that its next address lies in.
HWY_BEFORE_NAMESPACE();
namespace libpar::host::HWY_NAMESPACE {
namespace {

// Writes what the bucket's buffer holds of the output before `end`. The bytes before the thread's
// first place in the bucket are someone else's.
HWY_NOINLINE void flush_partly(const ScatterTarget& target, size_t bucket, std::byte* end) {
    const std::byte* start = target.out + target.starts[bucket] * target.element_size;
    const size_t filled = (reinterpret_cast<uintptr_t>(end) - 1) % kWriteBufferBytes + 1;
    const size_t own = std::min<size_t>(filled, end - start);
    std::memcpy(end - own, target.buffers + bucket * kWriteBufferBytes + filled - own, own);
}

template <size_t kSize>
void scatter_through_buffers(const ScatterTarget& target, const std::byte* in, const uint32_t* buckets,
                             size_t count) {
    std::byte** const next = target.next;
    std::byte* const buffers = target.buffers;
    for (size_t j = 0; j < count; ++j) {
        const size_t bucket = buckets[j];
        std::byte* const buffer = buffers + bucket * kWriteBufferBytes;
        std::byte* const place = next[bucket];
        std::memcpy(buffer + reinterpret_cast<uintptr_t>(place) % kWriteBufferBytes, in + j * kSize, kSize);
        std::byte* const end = place + kSize;
        next[bucket] = end;
        if (HWY_LIKELY(reinterpret_cast<uintptr_t>(end) % kWriteBufferBytes != 0)) continue;
        if (static_cast<size_t>(end - target.out) >= target.starts[bucket] * kSize + kWriteBufferBytes) {
            stream_lines(end - kWriteBufferBytes, buffer, kWriteBufferBytes);
        } else {
            flush_partly(target, bucket, end);
        }
    }
}

void scatter_buffered(const ScatterTarget& target, const std::byte* in, const uint32_t* buckets,
                      size_t count) {
    switch (target.element_size) {
        case 1: return scatter_through_buffers<1>(target, in, buckets, count);
        case 2: return scatter_through_buffers<2>(target, in, buckets, count);
        case 4: return scatter_through_buffers<4>(target, in, buckets, count);
        case 8: return scatter_through_buffers<8>(target, in, buckets, count);
        default: return scatter_through_buffers<16>(target, in, buckets, count);
    }
}

}  // namespace
}  // namespace libpar::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace libpar::host {

void begin_scatter(const ScatterTarget& target) {
    for (size_t bucket = 0; bucket < target.bucket_count; ++bucket) {
        target.next[bucket] = target.out + target.starts[bucket] * target.element_size;
    }
}

void scatter(InstructionSet instruction_set, const ScatterTarget& target, const std::byte* in,
             const uint32_t* buckets, size_t count) {
    static constexpr auto kBuffered = LIBPAR_PER_INSTRUCTION_SET(scatter_buffered);
    if (target.buffers != nullptr) return kBuffered[instruction_set](target, in, buckets, count);
    with_element_size(target.element_size, [=, next = target.next](auto size) {
        for (size_t j = 0; j < count; ++j) {
            const uint32_t bucket = buckets[j];
            std::byte* place = next[bucket];
            next[bucket] = place + size;
            std::memcpy(place, in + j * size, size);
        }
    });
}

void finish_scatter(const ScatterTarget& target) {
    if (target.buffers == nullptr) return;
    for (size_t bucket = 0; bucket < target.bucket_count; ++bucket) {
        std::byte* end = target.next[bucket];
        if (reinterpret_cast<uintptr_t>(end) % kWriteBufferBytes != 0)
            HWY_STATIC_DISPATCH(flush_partly)(target, bucket, end);
    }
    finish_streaming();
}

}  // namespace libpar::host
#endif
