#include "api/overlap.h"

#include <algorithm>
#include <numeric>

#include "support/arrays.h"

namespace libpar {
namespace {

// An array's bytes, from the lowest address up.
struct Footprint {
    explicit Footprint(const par_array& array)
        : first(reinterpret_cast<uintptr_t>(element(array, stride_of(array) < 0 ? array.size - 1 : 0))),
          count(array.size),
          width(size_of(array.type)),
          stride(count == 1 ? width : std::abs(stride_of(array))) {}

    uintptr_t end() const { return first + (count - 1) * stride + width; }

    // The first element that ends after `address`; it may be past the last.
    size_t first_past(uintptr_t address) const {
        return address < first + width ? 0 : (address - first - width) / stride + 1;
    }

    bool touches(uintptr_t from, uintptr_t to) const {
        const size_t index = first_past(from);
        return index < count && first + index * stride < to;
    }

    uintptr_t first;
    size_t count;
    size_t width;
    size_t stride;
};

}  // namespace

bool overlap(const par_array& a, const par_array& b) {
    if (a.size == 0 || b.size == 0 || a.space != b.space) return false;
    Footprint sparse(a);
    Footprint dense(b);
    if (sparse.end() <= dense.first || dense.end() <= sparse.first) return false;
    if (sparse.stride < dense.stride) std::swap(sparse, dense);

    // The two patterns repeat after this many of the sparser one's elements.
    const size_t period = dense.stride / std::gcd(sparse.stride, dense.stride);
    const size_t start = sparse.first_past(dense.first);
    const size_t whole =
        dense.first <= sparse.first ? 0 : divide_up(dense.first - sparse.first, sparse.stride);
    for (size_t index = start; index < std::min(sparse.count, whole + period); ++index) {
        const uintptr_t address = sparse.first + index * sparse.stride;
        if (address >= dense.end()) break;
        if (dense.touches(address, address + sparse.width)) return true;
    }
    return false;
}

}  // namespace libpar
