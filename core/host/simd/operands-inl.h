// What a reduce's loops read: a pointer to elements, or Products, which acts as one.
#if defined(LIBPAR_OPERANDS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LIBPAR_OPERANDS_INL_H
#undef LIBPAR_OPERANDS_INL_H
#else
#define LIBPAR_OPERANDS_INL_H
#endif

#include "host/runtime/prefetcher.h"
#include "host/simd/vector_ops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace libpar::host::HWY_NAMESPACE {

// Each is rounded, as if it had been stored.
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

}  // namespace libpar::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
