// Reduces a block as rows of kReduceLaneBytes, with one accumulator for each column.
#if defined(LIBPAR_REDUCE_BLOCK_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LIBPAR_REDUCE_BLOCK_INL_H
#undef LIBPAR_REDUCE_BLOCK_INL_H
#else
#define LIBPAR_REDUCE_BLOCK_INL_H
#endif

#include "host/runtime/prefetcher.h"
#include "host/simd/vector_ops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace libpar::host::HWY_NAMESPACE {

// Acts as a pointer to the products x[j] * y[j]. Each is rounded as if it had been stored.
template <class T>
struct Products {
    HWY_INLINE T operator[](size_t index) const { return x[index] * y[index]; }
    HWY_INLINE Products operator+(size_t count) const { return {x + count, y + count}; }

    const T* x;
    const T* y;
};

template <class In>
using ElementOf = std::remove_cvref_t<decltype(std::declval<In>()[0])>;

template <class D, class T>
HWY_INLINE hn::Vec<D> load_vector(D d, const T* in) {
    return hn::LoadU(d, in);
}

template <class D, class T>
HWY_INLINE hn::Vec<D> load_vector(D d, Products<T> in) {
    return hn::Mul(hn::LoadU(d, in.x), hn::LoadU(d, in.y));
}

template <class T>
HWY_INLINE void prefetch_ahead(const T* in, size_t distance, size_t bytes) {
    prefetch_to_l1(reinterpret_cast<const std::byte*>(in) + distance, bytes);
}

template <class T>
HWY_INLINE void prefetch_ahead(Products<T> in, size_t distance, size_t bytes) {
    prefetch_ahead(in.x, distance, bytes);
    prefetch_ahead(in.y, distance, bytes);
}

template <class T>
using ReduceLanes = std::array<T, kReduceLaneBytes / sizeof(T)>;

// Combines the upper half of the lanes into the lower, until one is left.
template <Op kOp, size_t kCount, class T>
HWY_INLINE T fold_halves(T* lanes) {
    if constexpr (kCount == 1) {
        return lanes[0];
    } else {
        for (size_t j = 0; j < kCount / 2; ++j) lanes[j] = expr::apply<kOp>(lanes[j], lanes[j + kCount / 2]);
        return fold_halves<kOp, kCount / 2>(lanes);
    }
}

// Leaves the total of column j in lane j.
template <Op kOp, class In, class T>
HWY_INLINE void reduce_rows(In in, size_t rows, [[maybe_unused]] size_t ahead, ReduceLanes<T>& lanes) {
    constexpr size_t kRow = kReduceLaneBytes / sizeof(T);
    if constexpr (has_vector_form<kOp, T>()) {
        const hn::ScalableTag<T> d;
        constexpr size_t kLanes = hn::MaxLanes(d);
        hn::Vec<decltype(d)> totals[kRow / kLanes];  // NOLINT(modernize-avoid-c-arrays): std::array would be
                                                     // compiled for the baseline
        for (size_t k = 0; k < kRow / kLanes; ++k) totals[k] = load_vector(d, in + k * kLanes);
        for (size_t row = 1; row < rows; ++row) {
            prefetch_ahead(in + row * kRow, ahead, kReduceLaneBytes);
            for (size_t k = 0; k < kRow / kLanes; ++k) {
                totals[k] = apply_to_vectors<kOp>(totals[k], load_vector(d, in + (row * kRow + k * kLanes)));
            }
        }
        for (size_t k = 0; k < kRow / kLanes; ++k) hn::StoreU(totals[k], d, &lanes[k * kLanes]);
    } else {
        for (size_t j = 0; j < kRow; ++j) lanes[j] = in[j];
        for (size_t row = 1; row < rows; ++row) {
#pragma omp simd
            for (size_t j = 0; j < kRow; ++j) lanes[j] = expr::apply<kOp>(lanes[j], in[row * kRow + j]);
        }
    }
}

// A fast path by the hardware's min or max, which is exact unless it meets a NaN or the result is a zero. A
// running sum detects NaNs. In both cases it returns 0, and the caller takes the exact path.
template <Op kOp, class T>
HWY_INLINE T plain_extreme(const T* in, size_t rows, size_t ahead) {
    constexpr size_t kRow = kReduceLaneBytes / sizeof(T);
    const hn::ScalableTag<T> d;
    constexpr size_t kLanes = hn::MaxLanes(d);
    auto extremes = hn::LoadU(d, in);
    auto sums = hn::Zero(d);
    for (size_t row = 0; row < rows; ++row, in += kRow) {
        prefetch_ahead(in, ahead, kReduceLaneBytes);
        auto extreme = hn::LoadU(d, in);
        auto sum = extreme;
        for (size_t k = kLanes; k < kRow; k += kLanes) {
            const auto next = hn::LoadU(d, in + k);
            extreme = kOp == Op::kMin ? hn::Min(extreme, next) : hn::Max(extreme, next);
            sum = hn::Add(sum, next);
        }
        extremes = kOp == Op::kMin ? hn::Min(extremes, extreme) : hn::Max(extremes, extreme);
        sums = hn::Add(sums, sum);
    }
    if (!hn::AllTrue(d, hn::Eq(sums, sums))) return 0;
    const T found = hn::GetLane(kOp == Op::kMin ? hn::MinOfLanes(d, extremes) : hn::MaxOfLanes(d, extremes));
    // Highway's emulated vectors start from the last finite value, and so never give the infinity beyond it.
    return found == (kOp == Op::kMin ? hwy::HighestValue<T>() : hwy::LowestValue<T>()) ? 0 : found;
}

template <Op kOp, class In, class T = ElementOf<In>>
HWY_INLINE T total_of_rows(In in, size_t rows, size_t ahead) {
    if constexpr (has_vector_form<kOp, T>() && std::is_floating_point_v<T> &&
                  (kOp == Op::kMin || kOp == Op::kMax)) {
        if (const T extreme = plain_extreme<kOp>(in, rows, ahead); extreme != 0) return extreme;
    }
    ReduceLanes<T> lanes;
    reduce_rows<kOp>(in, rows, ahead, lanes);
    return fold_halves<kOp, kReduceLaneBytes / sizeof(T)>(lanes.data());
}

template <Op kOp, class In, class T = ElementOf<In>>
HWY_INLINE T total_in_rows(In in, size_t count, size_t ahead) {
    constexpr size_t kRow = kReduceLaneBytes / sizeof(T);
    T total = in[0];
    size_t done = 1;
    if (count >= kRow) {
        total = total_of_rows<kOp>(in, count / kRow, ahead);
        done = count / kRow * kRow;
    }
    for (; done < count; ++done) total = expr::apply<kOp>(total, in[done]);
    return total;
}

}  // namespace libpar::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
