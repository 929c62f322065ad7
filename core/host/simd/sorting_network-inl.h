// A sorting network over a matrix in vector registers, which sorts all its columns at once.
#if defined(LIBPAR_SORTING_NETWORK_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LIBPAR_SORTING_NETWORK_INL_H
#undef LIBPAR_SORTING_NETWORK_INL_H
#else
#define LIBPAR_SORTING_NETWORK_INL_H
#endif

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace libpar::host::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

#if HWY_TARGET != HWY_SCALAR

// kRows is a power of two, and at least the number of lanes.
template <class D, size_t kRows>
struct Rows {
    // An implicit constructor would lack the target attributes, and on NEON could not make a vector.
    HWY_INLINE Rows() {}  // NOLINT(modernize-use-equals-default)

    hn::Vec<D> at[kRows];  // NOLINT(modernize-avoid-c-arrays): std::array would be compiled for the baseline

    // Batcher's odd-even merge sort.
    template <size_t kFirst = 0, size_t kCount = kRows>
    HWY_INLINE void sort_columns() {
        if constexpr (kCount > 1) {
            sort_columns<kFirst, kCount / 2>();
            sort_columns<kFirst + kCount / 2, kCount / 2>();
            merge<kFirst, kCount, 1>();
        }
    }

    // This is for columns that rise and then fall, or are a rotation of such.
    HWY_INLINE void sort_bitonic_columns() {
#pragma GCC unroll 4
        for (size_t distance = kRows / 2; distance != 0; distance /= 2) {
#pragma GCC unroll 16
            for (size_t low = 0; low < kRows; ++low) {
                if ((low & distance) == 0) compare_exchange(low, low + distance);
            }
        }
    }

    // Afterwards the vectors, in order, hold the first column, then the second, and so on. Each round moves
    // one bit of an element's lane number to the top of its position.
    template <size_t kLanesLeft = hn::MaxLanes(D())>
    HWY_INLINE void transpose() {
        if constexpr (kLanesLeft > 1) {
            const Rows before = *this;
#pragma GCC unroll 16
            for (size_t k = 0; k < kRows / 2; ++k) {
                at[k] = hn::ConcatEven(D(), before.at[2 * k + 1], before.at[2 * k]);
                at[k + kRows / 2] = hn::ConcatOdd(D(), before.at[2 * k + 1], before.at[2 * k]);
            }
            transpose<kLanesLeft / 2>();
        }
    }

private:
    HWY_INLINE void compare_exchange(size_t low, size_t high) {
        const auto least = hn::Min(at[low], at[high]);
        at[high] = hn::Max(at[low], at[high]);
        at[low] = least;
    }

    // Merges the two sorted halves of the kCount rows that are kStep apart.
    template <size_t kFirst, size_t kCount, size_t kStep>
    HWY_INLINE void merge() {
        if constexpr (kCount == 2) {
            compare_exchange(kFirst, kFirst + kStep);
        } else {
            merge<kFirst, kCount / 2, 2 * kStep>();
            merge<kFirst + kStep, kCount / 2, 2 * kStep>();
#pragma GCC unroll 16
            for (size_t k = 1; k + 1 < kCount; k += 2)
                compare_exchange(kFirst + k * kStep, kFirst + (k + 1) * kStep);
        }
    }
};

#endif

}  // namespace libpar::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
