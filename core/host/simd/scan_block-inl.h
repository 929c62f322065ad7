// Scans a block in groups of 32 bytes. Each half of a group gets a Hillis-Steele scan, and then the upper
// half is combined with the lower half's total.
#if defined(LIBPAR_SCAN_BLOCK_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LIBPAR_SCAN_BLOCK_INL_H
#undef LIBPAR_SCAN_BLOCK_INL_H
#else
#define LIBPAR_SCAN_BLOCK_INL_H
#endif

#include "host/runtime/prefetcher.h"
#include "host/runtime/tuning.h"
#include "host/simd/builtins.h"
#include "host/simd/vector_ops-inl.h"
#include "support/arrays.h"

HWY_BEFORE_NAMESPACE();
namespace libpar::host::HWY_NAMESPACE {

// Highway's byte shuffles stay within 128-bit blocks.
inline constexpr size_t kHalfGroupBytes = 16;
static_assert(kScanGroupBytes == 2 * kHalfGroupBytes);

#if HWY_TARGET != HWY_SCALAR

template <Op kOp, int kShiftBytes, class D, class V>
HWY_INLINE V scan_halves(D d, V values, V neutrals) {
    if constexpr (kShiftBytes == kHalfGroupBytes) {
        return values;
    } else {
        const V before = hn::CombineShiftRightBytes<kHalfGroupBytes - kShiftBytes>(d, values, neutrals);
        return scan_halves<kOp, 2 * kShiftBytes>(d, apply_to_vectors<kOp>(before, values), neutrals);
    }
}

// Broadcasts the last element of each half of a group to that half.
template <class D, class V>
HWY_INLINE V spread_last(D d, V values) {
    constexpr size_t kSize = sizeof(hn::TFromD<D>);
    const hn::Repartition<uint8_t, D> bytes;
    HWY_ALIGN_MAX std::array<uint8_t, kHalfGroupBytes> order{};
    for (size_t j = 0; j < order.size(); ++j)
        order[j] = static_cast<uint8_t>(kHalfGroupBytes - kSize + j % kSize);
    return hn::BitCast(d,
                       hn::TableLookupBytes(hn::BitCast(bytes, values), hn::LoadDup128(bytes, order.data())));
}

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
template <Op kOp, int kShiftWords, class D, class V>
HWY_INLINE V scan_line(D d, V values, V neutrals) {
    constexpr int kWords = kCacheLineBytes / sizeof(uint32_t);
    if constexpr (kShiftWords == kWords) {
        return values;
    } else {
        const hn::Repartition<uint32_t, D> words;
        const hn::Vec<decltype(words)> before{
            _mm512_maskz_alignr_epi32(UINT16_MAX, hn::BitCast(words, values).raw,
                                      hn::BitCast(words, neutrals).raw, kWords - kShiftWords)};
        return scan_line<kOp, 2 * kShiftWords>(d, apply_to_vectors<kOp>(hn::BitCast(d, before), values),
                                               neutrals);
    }
}

// AVX-512 shifts a whole cache line by 32-bit words. This returns the last result.
template <Op kOp, class T>
HWY_INLINE T scan_lines(const T* in, T* out, size_t count, T carry, Ahead ahead) {
    const hn::ScalableTag<T> d;
    const auto neutrals = hn::Set(d, neutral<kOp, T>());
    const auto last = hn::IndicesFromVec(d, hn::Set(hn::RebindToUnsigned<decltype(d)>(), hn::Lanes(d) - 1));
    auto running = hn::Set(d, carry);
    for (size_t j = 0; j < count; j += hn::Lanes(d)) {
        prefetch_to_l2(ahead.in + j * sizeof(T), 1);
        prefetch_to_l1(ahead.out + j * sizeof(T), 1);
        const auto prefix = scan_line<kOp, sizeof(T) / sizeof(uint32_t)>(d, hn::LoadU(d, in + j), neutrals);
        hn::StoreU(apply_to_vectors<kOp>(running, prefix), d, out + j);
        running = apply_to_vectors<kOp>(running, hn::TableLookupLanes(prefix, last));
    }
    return hn::GetLane(running);
}
#endif

// Returns the last result.
template <Op kOp, class T>
HWY_INLINE T scan_groups(const T* in, T* out, size_t count, T carry, Ahead ahead) {
    constexpr size_t kGroup = kScanGroupBytes / sizeof(T);
    const hn::CappedTag<T, kGroup> d;
    const auto neutrals = hn::Set(d, neutral<kOp, T>());
    auto running = hn::Set(d, carry);
#pragma GCC unroll 2
    for (size_t j = 0; j < count; j += kGroup) {
        // A group is half a cache line, so the input and the output are prefetched in turn.
        if (j / kGroup % 2 == 0) {
            prefetch_to_l2(ahead.in + j * sizeof(T), 1);
        } else {
            prefetch_to_l1(ahead.out + j * sizeof(T), 1);
        }
        auto prefix = scan_halves<kOp, sizeof(T)>(d, hn::LoadU(d, in + j), neutrals);
        if constexpr (hn::MaxLanes(d) == kGroup) {
            prefix = apply_to_vectors<kOp>(hn::ConcatLowerLower(d, spread_last(d, prefix), neutrals), prefix);
            hn::StoreU(apply_to_vectors<kOp>(running, prefix), d, out + j);
            const auto lasts = spread_last(d, prefix);
            running = apply_to_vectors<kOp>(running, hn::ConcatUpperUpper(d, lasts, lasts));
        } else {
            auto upper = scan_halves<kOp, sizeof(T)>(d, hn::LoadU(d, in + j + kGroup / 2), neutrals);
            upper = apply_to_vectors<kOp>(spread_last(d, prefix), upper);
            hn::StoreU(apply_to_vectors<kOp>(running, prefix), d, out + j);
            hn::StoreU(apply_to_vectors<kOp>(running, upper), d, out + j + kGroup / 2);
            running = apply_to_vectors<kOp>(running, spread_last(d, upper));
        }
    }
    return hn::GetLane(running);
}

#endif

template <Op kOp, class T>
void scan_block(const std::byte* in_bytes, std::byte* out_bytes, size_t count, const std::byte* carry_bytes,
                [[maybe_unused]] const Ahead* upcoming) {
    const auto* in = reinterpret_cast<const T*>(in_bytes);
    auto* out = reinterpret_cast<T*>(out_bytes);
    T running = carry_bytes != nullptr ? load<T>(carry_bytes) : neutral<kOp, T>();
    size_t done = 0;
#if HWY_TARGET != HWY_SCALAR
    if constexpr (has_vector_form<kOp, T>()) {
        const Ahead ahead = upcoming != nullptr ? *upcoming : Ahead{in_bytes, out_bytes};
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
        if constexpr (sizeof(T) >= sizeof(uint32_t)) {
            done = count - count % (kCacheLineBytes / sizeof(T));
            running = scan_lines<kOp>(in, out, done, running, ahead);
        }
#endif
        const size_t in_groups = count - done - count % (kScanGroupBytes / sizeof(T));
        running = scan_groups<kOp>(in + done, out + done, in_groups, running, ahead);
        done += in_groups;
    }
#endif
    for (; done < count; ++done) out[done] = running = expr::apply<kOp>(running, in[done]);
}

}  // namespace libpar::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
