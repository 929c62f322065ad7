// An array of any rank, in host or device memory. It is never dereferenced here.
#pragma once

#include <nanobind/nanobind.h>

#include <optional>
#include <vector>

#include "par/par.h"

namespace libpar::python {

namespace nb = nanobind;

struct Axis {
    int64_t extent;
    int64_t stride;  // This is in elements, and 0 where the array is broadcast.

    friend bool operator==(const Axis&, const Axis&) = default;
};

struct Array {
    int64_t item_bytes() const { return static_cast<int64_t>(par_type_size(type)); }
    int64_t size() const;
    // These walk the same elements in C order, and are as few as can be.
    std::vector<Axis> merged_axes() const;
    // It gives nothing unless one stride, other than 0, leads through the elements in C order.
    std::optional<par_array> flat() const;
    // This is the packed vector from the lowest element to the highest.
    Array span() const;

    std::byte* data;
    std::vector<Axis> axes;
    par_type type;
    uint32_t space;
    bool is_writable;
    nb::object dtype;
    nb::object owner;
};

// It gives nothing if the array is not aligned.
std::optional<Array> from_numpy(nb::handle source, nb::handle dtype, par_type type);

void bind_arrays(nb::module_& module);

}  // namespace libpar::python
