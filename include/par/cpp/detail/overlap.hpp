// The overlap rules, for arrays that the C API never sees and so cannot check.
#pragma once

#include <utility>

#include "par/cpp/view.hpp"

namespace par::detail {

inline bool are_same_elements(const par_array& a, const par_array& b) {
    return a.data == b.data && stride_of(a) == stride_of(b) && par_type_size(a.type) == par_type_size(b.type);
}

// Different fields of the same structs do not overlap. Arrays with different strides may, if they interleave.
inline bool may_overlap(const par_array& a, const par_array& b) {
    struct Footprint {
        explicit Footprint(const par_array& array)
            : width(par_type_size(array.type)),
              step(static_cast<uintptr_t>(stride_of(array) < 0 ? -stride_of(array) : stride_of(array))),
              low(reinterpret_cast<uintptr_t>(array.data) -
                  (stride_of(array) < 0 ? (array.size - 1) * step : 0)),
              high(low + (array.size - 1) * step + width) {}

        uintptr_t width, step, low, high;
    };
    if (a.size == 0 || b.size == 0 || a.space != b.space) return false;
    Footprint lower(a);
    Footprint upper(b);
    if (upper.low < lower.low) std::swap(lower, upper);
    if (lower.high <= upper.low) return false;
    const uintptr_t offset = (upper.low - lower.low) % lower.step;
    return lower.step != upper.step || offset < lower.width || offset + upper.width > lower.step;
}

}  // namespace par::detail
