#include "host/simd/streaming.h"

#include <algorithm>
#include <cstring>

#include "host/runtime/tuning.h"
#include "host/simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "host/simd/streaming.cpp"
#include <hwy/foreach_target.h>

#include <hwy/cache_control.h>

#include "host/simd/streaming-inl.h"

HWY_BEFORE_NAMESPACE();
namespace libpar::host::HWY_NAMESPACE {

void stream(std::byte* to, const std::byte* from, size_t bytes) {
    const size_t head = std::min<size_t>((0 - reinterpret_cast<uintptr_t>(to)) % kCacheLineBytes, bytes);
    const size_t tail = (bytes - head) % kCacheLineBytes;
    if (head != 0) std::memcpy(to, from, head);
    stream_lines(to + head, from + head, bytes - head - tail);
    if (tail != 0) std::memcpy(to + bytes - tail, from + bytes - tail, tail);
}

}  // namespace libpar::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace libpar::host {

void stream_bytes(InstructionSet instruction_set, std::byte* to, const std::byte* from, size_t bytes) {
    static constexpr auto kStream = LIBPAR_PER_INSTRUCTION_SET(stream);
    kStream[instruction_set](to, from, bytes);
}

void finish_streaming() { hwy::FlushStream(); }

}  // namespace libpar::host
#endif
