// The operations of expr/semantics.h for which Highway's vectors give exactly the same results.
#if defined(LIBPAR_VECTOR_OPS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LIBPAR_VECTOR_OPS_INL_H
#undef LIBPAR_VECTOR_OPS_INL_H
#else
#define LIBPAR_VECTOR_OPS_INL_H
#endif

#include <hwy/highway.h>

#include "expr/semantics.h"

HWY_BEFORE_NAMESPACE();
namespace libpar::host::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using expr::KernelType;
using expr::neutral;
using expr::Op;

template <Op kOp, class T>
constexpr bool has_vector_form() {
    // Highway's one-lane target is slower than the loops that the compiler vectorises for the baseline.
    if (HWY_TARGET == HWY_SCALAR) return false;
    if (kOp == Op::kMultiply) return sizeof(T) == 2 || sizeof(T) == 4 || std::is_floating_point_v<T>;
    if (kOp == Op::kDivide) return std::is_floating_point_v<T>;
    return kOp == Op::kAdd || kOp == Op::kSubtract || kOp == Op::kMin || kOp == Op::kMax ||
           kOp == Op::kBitAnd || kOp == Op::kBitOr || kOp == Op::kBitXor;
}

// Highway's Min treats NaNs and signed zeros differently on each instruction set, and this does not.
template <class V>
HWY_INLINE V float_minimum(V a, V b) {
    return hn::Or(hn::IfThenZeroElse(hn::Lt(b, a), a), hn::IfThenZeroElse(hn::Lt(a, b), b));
}

template <Op kOp, class V>
HWY_INLINE V apply_to_vectors(V a, V b) {
    [[maybe_unused]] constexpr bool kFloats = std::is_floating_point_v<hn::TFromV<V>>;
    if constexpr (kOp == Op::kAdd) return hn::Add(a, b);
    if constexpr (kOp == Op::kSubtract) return hn::Sub(a, b);
    if constexpr (kOp == Op::kMultiply) return hn::Mul(a, b);
    if constexpr (kOp == Op::kDivide) return hn::Div(a, b);
    if constexpr (kOp == Op::kBitAnd) return hn::And(a, b);
    if constexpr (kOp == Op::kBitOr) return hn::Or(a, b);
    if constexpr (kOp == Op::kBitXor) return hn::Xor(a, b);
    if constexpr (kOp == Op::kMin && kFloats) return float_minimum(a, b);
    if constexpr (kOp == Op::kMax && kFloats) return hn::Neg(float_minimum(hn::Neg(a), hn::Neg(b)));
    if constexpr (kOp == Op::kMin && !kFloats) return hn::Min(a, b);
    if constexpr (kOp == Op::kMax && !kFloats) return hn::Max(a, b);
}

}  // namespace libpar::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
