// Scans a block in groups of 32 bytes. Each half of a group gets a Hillis-Steele scan, and then the upper
// half is combined with the lower half's total. A result is carry OP (the earlier groups OP that prefix), so
// that a large carry rounds each result only once.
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

// Scans at most one group with scalar code. Floats are combined in the same order as by the vector code.
template <Op kOp, class T>
HWY_INLINE void scan_group(const T* in, T* out, size_t count, T carry, T& running) {
    constexpr size_t kHalf = kHalfGroupBytes / sizeof(T);
    if constexpr (std::is_integral_v<T>) {
        for (size_t j = 0; j < count; ++j)
            out[j] = expr::apply<kOp>(carry, running = expr::apply<kOp>(running, in[j]));
    } else {
        std::array<T, 2 * kHalf> prefix{};
        std::memcpy(prefix.data(), in, count * sizeof(T));
        for (size_t distance = 1; distance < kHalf; distance *= 2) {
            for (size_t j = prefix.size(); j-- > 0;) {
                if (j % kHalf >= distance) prefix[j] = expr::apply<kOp>(prefix[j - distance], prefix[j]);
            }
        }
        for (size_t j = kHalf; j < prefix.size(); ++j)
            prefix[j] = expr::apply<kOp>(prefix[kHalf - 1], prefix[j]);
        for (size_t j = 0; j < count; ++j)
            out[j] = expr::apply<kOp>(carry, expr::apply<kOp>(running, prefix[j]));
        running = expr::apply<kOp>(running, prefix.back());
    }
}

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

// Returns the total of the groups.
template <Op kOp, class T>
HWY_INLINE T scan_groups(const T* in, T* out, size_t count, T carry, const Ahead* upcoming) {
    const Ahead ahead = upcoming != nullptr ? *upcoming
                                            : Ahead{reinterpret_cast<const std::byte*>(in),
                                                    reinterpret_cast<const std::byte*>(out)};
    constexpr size_t kGroup = kScanGroupBytes / sizeof(T);
    const hn::CappedTag<T, kGroup> d;
    const auto neutrals = hn::Set(d, neutral<kOp, T>());
    const auto carries = hn::Set(d, carry);
    auto running = neutrals;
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
            hn::StoreU(apply_to_vectors<kOp>(carries, apply_to_vectors<kOp>(running, prefix)), d, out + j);
            const auto lasts = spread_last(d, prefix);
            running = apply_to_vectors<kOp>(running, hn::ConcatUpperUpper(d, lasts, lasts));
        } else {
            auto upper = scan_halves<kOp, sizeof(T)>(d, hn::LoadU(d, in + j + kGroup / 2), neutrals);
            upper = apply_to_vectors<kOp>(spread_last(d, prefix), upper);
            hn::StoreU(apply_to_vectors<kOp>(carries, apply_to_vectors<kOp>(running, prefix)), d, out + j);
            hn::StoreU(apply_to_vectors<kOp>(carries, apply_to_vectors<kOp>(running, upper)), d,
                       out + j + kGroup / 2);
            running = apply_to_vectors<kOp>(running, spread_last(d, upper));
        }
    }
    return hn::GetLane(running);
}

#endif

template <Op kOp, class T>
void scan_block(const std::byte* in_bytes, std::byte* out_bytes, size_t count, const std::byte* carry_bytes,
                [[maybe_unused]] const Ahead* ahead) {
    constexpr size_t kGroup = kScanGroupBytes / sizeof(T);
    const auto* in = reinterpret_cast<const T*>(in_bytes);
    auto* out = reinterpret_cast<T*>(out_bytes);
    T running = neutral<kOp, T>();
    const T carry = carry_bytes != nullptr ? load<T>(carry_bytes) : running;
    const size_t in_groups = count / kGroup * kGroup;
    size_t done = 0;
#if HWY_TARGET != HWY_SCALAR
    if constexpr (has_vector_form<kOp, T>())
        running = scan_groups<kOp>(in, out, done = in_groups, carry, ahead);
#endif
    for (; done < in_groups; done += kGroup) scan_group<kOp>(in + done, out + done, kGroup, carry, running);
    if (done < count) scan_group<kOp>(in + done, out + done, count - done, carry, running);
}

}  // namespace libpar::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
