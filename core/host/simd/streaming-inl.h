// The loop of non-temporal stores, for inlining into other kernels.
#if defined(LIBPAR_STREAMING_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LIBPAR_STREAMING_INL_H
#undef LIBPAR_STREAMING_INL_H
#else
#define LIBPAR_STREAMING_INL_H
#endif

#include <hwy/highway.h>

#include <cstring>

#include "host/runtime/tuning.h"

HWY_BEFORE_NAMESPACE();
namespace libpar::host::HWY_NAMESPACE {

// `to` must be aligned to a cache line, and `bytes` must be a multiple of one.
HWY_INLINE void stream_lines(std::byte* to, const std::byte* from, size_t bytes) {
#if HWY_TARGET == HWY_SCALAR
    std::memcpy(to, from, bytes);
#else
    namespace hn = hwy::HWY_NAMESPACE;
    const hn::CappedTag<uint8_t, kCacheLineBytes> d;
    for (size_t offset = 0; offset < bytes; offset += hn::Lanes(d)) {
        hn::Stream(hn::LoadU(d, reinterpret_cast<const uint8_t*>(from + offset)), d,
                   reinterpret_cast<uint8_t*>(to + offset));
    }
#endif
}

}  // namespace libpar::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
