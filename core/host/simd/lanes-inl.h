// Float vectors of any power-of-two width, with shuffles that are computed at compile time. These are the
// compiler's own vectors, since Highway's constant shuffles differ with the width and the instruction set.
#if defined(LIBPAR_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LIBPAR_LANES_INL_H
#undef LIBPAR_LANES_INL_H
#else
#define LIBPAR_LANES_INL_H
#endif

#include <bit>
#include <utility>

#include "host/simd/vector_ops-inl.h"
#include "support/arrays.h"

HWY_BEFORE_NAMESPACE();
namespace libpar::host::HWY_NAMESPACE {

// The width of the narrowest vectors. Shuffles that stay within such blocks of a wider one are the quickest.
inline constexpr size_t kShuffleBlockBytes = 16;

template <class T>
inline constexpr size_t kWidestLanes = std::max<size_t>(HWY_MAX_BYTES, kShuffleBlockBytes) / sizeof(T);

template <class T, size_t kLanes>
struct Lanes {
    using Raw [[gnu::vector_size(kLanes * sizeof(T))]] = T;
    using Indices [[gnu::vector_size(kLanes * sizeof(T))]] = std::make_signed_t<BitsOf<T>>;

    // With memcpy in place of this, g++ passes vectors through the stack.
    using Unaligned [[gnu::vector_size(kLanes * sizeof(T)), gnu::aligned(sizeof(T))]] = T;

    static HWY_INLINE Lanes load(const T* from) { return {*reinterpret_cast<const Unaligned*>(from)}; }

    // Subtracting +0 changes no value, not even -0, and compiles to a broadcast.
    static HWY_INLINE Lanes of(T value) { return {value - Raw{}}; }

    HWY_INLINE void store(T* to) const { *reinterpret_cast<Unaligned*>(to) = raw; }

    // A non-temporal store of the widest vector, to an aligned address.
    HWY_INLINE void stream(T* to) const {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE4
        hn::Stream(hn::Vec<hn::ScalableTag<T>>{raw}, hn::ScalableTag<T>(), to);
#else
        store(to);
#endif
    }

    Raw raw;
};

template <Op kOp, class T, size_t kLanes>
HWY_INLINE Lanes<T, kLanes> apply_to_lanes(Lanes<T, kLanes> a, Lanes<T, kLanes> b) {
    static_assert(kOp == Op::kAdd || kOp == Op::kMultiply);
    return {kOp == Op::kAdd ? a.raw + b.raw : a.raw * b.raw};
}

// This gives the same as apply_to_lanes. Where multiply-adds have units of their own, as on AMD's cores, a
// loop that uses both functions adds twice as fast.
template <Op kOp, class T, size_t kLanes>
HWY_INLINE Lanes<T, kLanes> apply_on_other_units(Lanes<T, kLanes> a, Lanes<T, kLanes> b) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
    if constexpr (kOp == Op::kAdd && kLanes == kWidestLanes<T>) {
        using Tag = hn::ScalableTag<T>;
        return {hn::MulAdd(hn::Vec<Tag>{a.raw}, hn::Set(Tag(), T{1}), hn::Vec<Tag>{b.raw}).raw};
    }
#endif
    return apply_to_lanes<kOp>(a, b);
}

template <size_t (*kSource)(size_t), class V, size_t... kLane>
HWY_INLINE V shuffle_lanes(V a, V b, std::index_sequence<kLane...> /*lanes*/) {
#if defined(__clang__)
    return {__builtin_shufflevector(a.raw, b.raw, kSource(kLane)...)};
#else
    return {__builtin_shuffle(a.raw, b.raw, typename V::Indices{kSource(kLane)...})};
#endif
}

// Lane j of the result is lane kSource(j) of a followed by b.
template <size_t (*kSource)(size_t), class T, size_t kLanes>
HWY_INLINE Lanes<T, kLanes> shuffle(Lanes<T, kLanes> a, Lanes<T, kLanes> b) {
    return shuffle_lanes<kSource>(a, b, std::make_index_sequence<kLanes>());
}

template <size_t kDistance>
constexpr size_t other_lane(size_t lane) {
    return lane ^ kDistance;
}

template <size_t kLanes, size_t kHalf>
constexpr size_t right_halves_from_second(size_t lane) {
    return (lane & kHalf) != 0 ? kLanes + lane : lane;
}

// Of each 2 * kHalf lanes, this takes the left half from `left` and the right half from `right`. It is one
// instruction on x86, where g++ would pick a slower shuffle.
template <size_t kHalf, class T, size_t kLanes>
HWY_INLINE Lanes<T, kLanes> blend_halves(Lanes<T, kLanes> left, Lanes<T, kLanes> right) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
    constexpr unsigned kMask = (0xffff / ((1U << kHalf) + 1) << kHalf) % (1U << kLanes);
    constexpr bool kIsFloat = sizeof(T) == 4;
    if constexpr (sizeof left == 64 && kIsFloat) return {_mm512_mask_mov_ps(left.raw, kMask, right.raw)};
    if constexpr (sizeof left == 64 && !kIsFloat) return {_mm512_mask_mov_pd(left.raw, kMask, right.raw)};
    if constexpr (sizeof left == 32 && kIsFloat) return {_mm256_blend_ps(left.raw, right.raw, kMask)};
    if constexpr (sizeof left == 32 && !kIsFloat) return {_mm256_blend_pd(left.raw, right.raw, kMask)};
#endif
    return shuffle<right_halves_from_second<kLanes, kHalf>>(left, right);
}

}  // namespace libpar::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
