#include "array.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <memory>

namespace libpar::python {
namespace {

using Numbers = std::vector<int64_t>;

std::vector<Axis> axes_of(const Numbers& shape, const std::optional<Numbers>& strides) {
    if (strides && strides->size() != shape.size())
        throw nb::value_error("the shape and strides differ in rank");
    std::vector<Axis> axes(shape.size());
    int64_t packed = 1;
    for (size_t k = shape.size(); k-- > 0;) {
        axes[k] = {shape[k], strides ? (*strides)[k] : packed};
        if (shape[k] < 0 || __builtin_mul_overflow(packed, shape[k], &packed))
            throw nb::value_error("the shape is negative, or has too many elements");
    }
    return axes;
}

nb::tuple tuple_of(const Array& array, int64_t Axis::*member) {
    auto all = nb::steal<nb::tuple>(PyTuple_New(std::ssize(array.axes)));
    if (!all.is_valid()) throw nb::python_error();
    for (Py_ssize_t k = 0; const Axis& axis : array.axes)
        PyTuple_SetItem(all.ptr(), k++, nb::int_(axis.*member).release().ptr());
    return all;
}

bool overlap(const Array& a, const Array& b) {
    const Array x = a.span();
    const Array y = b.span();
    return x.size() != 0 && y.size() != 0 && std::less()(x.data, y.data + y.size() * y.item_bytes()) &&
           std::less()(y.data, x.data + x.size() * x.item_bytes());
}

}  // namespace

// NumPy exports dates and bfloat16 as buffers only while no format is asked for.
std::optional<Array> from_numpy(nb::handle source, nb::handle dtype, par_type type) {
    Py_buffer buffer{};
    if (PyObject_GetBuffer(source.ptr(), &buffer, PyBUF_STRIDES) != 0) throw nb::python_error();
    const std::unique_ptr<Py_buffer, void (*)(Py_buffer*)> held(&buffer, PyBuffer_Release);
    Array array{static_cast<std::byte*>(buffer.buf),
                std::vector<Axis>(buffer.ndim),
                type,
                0,
                buffer.readonly == 0,
                nb::borrow(dtype),
                nb::borrow(source)};
    if (array.item_bytes() != buffer.itemsize) throw nb::value_error("the type has another size");
    auto offsets = reinterpret_cast<intptr_t>(buffer.buf);
    for (int k = 0; k < buffer.ndim; ++k) {
        array.axes[k] = {buffer.shape[k], buffer.strides[k] / buffer.itemsize};
        if (buffer.shape[k] > 1) offsets |= buffer.strides[k];
    }
    if (buffer.len != 0 && (offsets & (buffer.itemsize - 1)) != 0) return std::nullopt;
    return array;
}

int64_t Array::size() const {
    int64_t product = 1;
    for (const Axis& axis : axes) product *= axis.extent;
    return product;
}

std::vector<Axis> Array::merged_axes() const {
    std::vector<Axis> merged;
    for (const Axis& axis : axes) {
        if (axis.extent == 1) continue;
        if (!merged.empty() && merged.back().stride == axis.extent * axis.stride) {
            merged.back() = {merged.back().extent * axis.extent, axis.stride};
        } else {
            merged.push_back(axis);
        }
    }
    return merged;
}

std::optional<par_array> Array::flat() const {
    const auto count = static_cast<size_t>(size());
    if (count <= 1) return par_array{count != 0 ? data : nullptr, count, 0, type, space};
    const bool is_vector = axes.size() == 1;
    const std::vector<Axis> merged = is_vector ? std::vector<Axis>() : merged_axes();
    const int64_t stride = (is_vector ? axes : merged).front().stride;
    if (merged.size() > 1 || stride == 0) return std::nullopt;
    return par_array{data, count, stride != 1 ? stride * item_bytes() : 0, type, space};
}

Array Array::span() const {
    Array whole{data, {{size() != 0 ? 1 : 0, 1}}, type, space, is_writable, dtype, owner};
    if (size() == 0) return whole;
    for (const Axis& axis : axes) {
        const int64_t reach = (axis.extent - 1) * axis.stride;
        whole.data += std::min<int64_t>(reach, 0) * item_bytes();
        whole.axes[0].extent += std::abs(reach);
    }
    return whole;
}

void bind_arrays(nb::module_& module) {
    nb::class_<Array>(module, "Array")
        .def(
            "__init__",
            [](Array* self, uintptr_t address, const Numbers& shape, const std::optional<Numbers>& strides,
               nb::object dtype, par_type type, uint32_t space, bool is_writable, nb::object owner) {
                // NOLINTNEXTLINE(performance-no-int-to-ptr): both protocols for devices give a number
                new (self) Array{reinterpret_cast<std::byte*>(address),
                                 axes_of(shape, strides),
                                 type,
                                 space,
                                 is_writable,
                                 std::move(dtype),
                                 std::move(owner)};
            },
            nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg())
        .def_ro("dtype", &Array::dtype)
        .def_ro("owner", &Array::owner)
        .def_ro("type", &Array::type)
        .def_ro("is_writable", &Array::is_writable)
        .def_prop_ro("address", [](const Array& self) { return reinterpret_cast<uintptr_t>(self.data); })
        .def_prop_ro("ndim", [](const Array& self) { return self.axes.size(); })
        .def_prop_ro("size", &Array::size)
        .def_prop_ro("shape", [](const Array& self) { return tuple_of(self, &Axis::extent); })
        .def_prop_ro("strides", [](const Array& self) { return tuple_of(self, &Axis::stride); })
        .def_prop_ro("is_flat", [](const Array& self) { return self.flat().has_value(); })
        .def("merged",
             [](Array copy) {
                 copy.axes = copy.merged_axes();
                 return copy;
             })
        .def("span", &Array::span)
        .def("overlaps", &overlap)
        .def("is_same",
             [](const Array& self, const Array& other) {
                 return self.data == other.data && self.item_bytes() == other.item_bytes() &&
                        self.merged_axes() == other.merged_axes();
             })
        .def(
            "restrided",
            [](Array copy, const Numbers& shape, const std::optional<Numbers>& strides, int64_t offset) {
                copy.axes = axes_of(shape, strides);
                if (copy.size() != 0) copy.data += offset * copy.item_bytes();
                return copy;
            },
            nb::arg(), nb::arg().none(), nb::arg() = 0)
        .def("retyped", [](Array copy, nb::object dtype, par_type type) {
            if (par_type_size(type) != par_type_size(copy.type))
                throw nb::value_error("the type has another size");
            copy.dtype = std::move(dtype);
            copy.type = type;
            return copy;
        });
    module.def("from_numpy", &from_numpy);
}

}  // namespace libpar::python
