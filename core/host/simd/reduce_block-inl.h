#if defined(LIBPAR_REDUCE_BLOCK_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LIBPAR_REDUCE_BLOCK_INL_H
#undef LIBPAR_REDUCE_BLOCK_INL_H
#else
#define LIBPAR_REDUCE_BLOCK_INL_H
#endif

#include "host/simd/vector_ops-inl.h"
#include "host/tuning.h"

HWY_BEFORE_NAMESPACE();
namespace libpar::host::HWY_NAMESPACE {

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

// Lane j is the total of the j-th elements of the rows.
template <Op kOp, class T>
HWY_INLINE void reduce_rows(const T* in, size_t rows, ReduceLanes<T>& lanes) {
    constexpr size_t kRow = kReduceLaneBytes / sizeof(T);
    if constexpr (has_vector_form<kOp, T>()) {
        const hn::ScalableTag<T> d;
        constexpr size_t kLanes = hn::MaxLanes(d);
        hn::Vec<decltype(d)> totals[kRow / kLanes];  // NOLINT(modernize-avoid-c-arrays): std::array would be
                                                     // compiled for the baseline
        for (size_t k = 0; k < kRow / kLanes; ++k) totals[k] = hn::LoadU(d, in + k * kLanes);
        for (size_t row = 1; row < rows; ++row) {
            for (size_t k = 0; k < kRow / kLanes; ++k) {
                totals[k] = apply_to_vectors<kOp>(totals[k], hn::LoadU(d, in + row * kRow + k * kLanes));
            }
        }
        for (size_t k = 0; k < kRow / kLanes; ++k) hn::StoreU(totals[k], d, &lanes[k * kLanes]);
    } else {
        std::memcpy(lanes.data(), in, sizeof lanes);
        for (size_t row = 1; row < rows; ++row) {
#pragma omp simd
            for (size_t j = 0; j < kRow; ++j) lanes[j] = expr::apply<kOp>(lanes[j], in[row * kRow + j]);
        }
    }
}

template <Op kOp, class T>
void reduce_block(const std::byte* in_bytes, size_t count, std::byte* total_bytes) {
    constexpr size_t kRow = kReduceLaneBytes / sizeof(T);
    const auto* in = reinterpret_cast<const T*>(in_bytes);
    T total = in[0];
    size_t done = 1;
    if (count >= kRow) {
        ReduceLanes<T> lanes;
        reduce_rows<kOp>(in, count / kRow, lanes);
        total = fold_halves<kOp, kRow>(lanes.data());
        done = count / kRow * kRow;
    }
    for (; done < count; ++done) total = expr::apply<kOp>(total, in[done]);
    *reinterpret_cast<T*>(total_bytes) = total;
}

}  // namespace libpar::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
