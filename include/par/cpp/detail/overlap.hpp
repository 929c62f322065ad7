// The overlap test of both APIs. The C++ layer applies it to arrays that it does not pass to the C API.
#pragma once

#include <cstddef>
#include <cstdint>

#include "par/array.h"

namespace par::detail {

// The bytes that an array occupies, as evenly spaced intervals in ascending order of address.
class Footprint {
public:
    // The array is not empty, and each of its elements has `width` bytes.
    Footprint(const par_array& array, size_t width)
        : count_(array.size),
          width_(width),
          stride_(count_ == 1 || array.stride == 0 ? width : magnitude(array.stride)),
          first_(reinterpret_cast<uintptr_t>(array.data) - (array.stride < 0 ? (count_ - 1) * stride_ : 0)) {}

    bool intersects(const Footprint& other) const {
        if (end() <= other.first_ || other.end() <= first_) return false;
        return stride_ < other.stride_ ? interleaved_intersect(other, *this)
                                       : interleaved_intersect(*this, other);
    }

private:
    static size_t magnitude(ptrdiff_t value) {
        return value < 0 ? 0 - static_cast<size_t>(value) : static_cast<size_t>(value);
    }

    // std::gcd would make every user of par.hpp compile <numeric>.
    static size_t gcd(size_t a, size_t b) { return b == 0 ? a : gcd(b, a % b); }

    // The offsets between the two arrays' elements are periodic, so testing one period is enough. It is
    // shortest when counted in elements of the array with the larger stride.
    static bool interleaved_intersect(const Footprint sparse, const Footprint dense) {
        size_t period =
            sparse.stride_ == dense.stride_ ? 1 : dense.stride_ / gcd(sparse.stride_, dense.stride_);
        for (size_t index = sparse.first_ending_after(dense.first_); index < sparse.count_; ++index) {
            const uintptr_t address = sparse.address_of(index);
            if (address >= dense.end()) break;
            if (dense.address_of(dense.first_ending_after(address)) < address + sparse.width_) return true;
            if (address >= dense.first_ && --period == 0) break;
        }
        return false;
    }

    uintptr_t address_of(size_t index) const { return first_ + index * stride_; }
    uintptr_t end() const { return address_of(count_ - 1) + width_; }

    // The address is below end(), so there is such an element.
    size_t first_ending_after(uintptr_t address) const {
        return address < first_ + width_ ? 0 : (address - first_ - width_) / stride_ + 1;
    }

    size_t count_;
    size_t width_;
    size_t stride_;
    uintptr_t first_;
};

// Whether some byte is in an element of each array. The test is exact for all strides, so two fields of the
// same structs do not overlap. The core passes a kWidthOf that it can inline.
template <auto kWidthOf = par_type_size>
bool overlap(const par_array& a, const par_array& b) {
    if (a.size == 0 || b.size == 0 || a.space != b.space) return false;
    return Footprint(a, kWidthOf(a.type)).intersects(Footprint(b, kWidthOf(b.type)));
}

}  // namespace par::detail
