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

template <class T>
HWY_INLINE void prefetch_ahead(const T* in, size_t distance, size_t bytes) {
    prefetch_to_l1(reinterpret_cast<const std::byte*>(in) + distance, bytes);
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
template <Op kOp, class T>
HWY_INLINE void reduce_rows(const T* in, size_t rows, [[maybe_unused]] size_t ahead, ReduceLanes<T>& lanes) {
    constexpr size_t kRow = kReduceLaneBytes / sizeof(T);
    if constexpr (has_vector_form<kOp, T>()) {
        const hn::ScalableTag<T> d;
        constexpr size_t kLanes = hn::MaxLanes(d);
        hn::Vec<decltype(d)> totals[kRow / kLanes];  // NOLINT(modernize-avoid-c-arrays): std::array would be
                                                     // compiled for the baseline
        for (size_t k = 0; k < kRow / kLanes; ++k) totals[k] = hn::LoadU(d, in + k * kLanes);
        for (size_t row = 1; row < rows; ++row) {
            prefetch_ahead(in + row * kRow, ahead, kReduceLaneBytes);
            for (size_t k = 0; k < kRow / kLanes; ++k) {
                totals[k] = apply_to_vectors<kOp>(totals[k], hn::LoadU(d, in + (row * kRow + k * kLanes)));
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

template <Op kOp, class T>
HWY_INLINE T total_of_rows(const T* in, size_t rows, size_t ahead) {
    if constexpr (has_vector_form<kOp, T>() && std::is_floating_point_v<T>) {
        if (const T extreme = plain_extreme<kOp>(in, rows, ahead); extreme != 0) return extreme;
    }
    ReduceLanes<T> lanes;
    reduce_rows<kOp>(in, rows, ahead, lanes);
    return fold_halves<kOp, kReduceLaneBytes / sizeof(T)>(lanes.data());
}

template <Op kOp, class T>
void reduce_block(const std::byte* in_bytes, size_t count, std::byte* total_bytes, size_t ahead) {
    const auto* in = reinterpret_cast<const T*>(in_bytes);
    constexpr size_t kRow = kReduceLaneBytes / sizeof(T);
    T total = in[0];
    size_t done = 1;
    if (count >= kRow) {
        total = total_of_rows<kOp>(in, count / kRow, ahead);
        done = count / kRow * kRow;
    }
    for (; done < count; ++done) total = expr::apply<kOp>(total, in[done]);
    store(total_bytes, total);
}

}  // namespace libpar::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
