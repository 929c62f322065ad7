// Reads and makes DLPack's capsules.
#include "dlpack.h"

#include <nanobind/ndarray.h>
#include <nanobind/stl/vector.h>

namespace libpar::python {
namespace {

using Tensor = nb::dlpack::dltensor;

// This is DLManagedTensorVersioned. An unversioned capsule points to a Tensor.
struct VersionedTensor {
    static constexpr uint32_t kMajor = 1;
    static constexpr uint64_t kReadOnly = 1;
    static constexpr uint64_t kIsCopied = 2;

    uint32_t major;
    uint32_t minor;
    void* manager;
    void (*deleter)(VersionedTensor*);
    uint64_t flags;
    Tensor tensor;
};

// The capsule is not consumed, so it owns the memory for as long as it is kept. Only a versioned one says
// whether it may be written.
nb::tuple describe(const nb::capsule& capsule) {
    nb::object is_writable = nb::none();
    const Tensor* tensor = nullptr;
    if (PyCapsule_IsValid(capsule.ptr(), "dltensor_versioned") != 0) {
        const auto& versioned = *static_cast<const VersionedTensor*>(capsule.data());
        if (versioned.major != VersionedTensor::kMajor)
            throw nb::buffer_error("its DLPack capsule has a major version other than 1");
        is_writable =
            nb::bool_((versioned.flags & (VersionedTensor::kReadOnly | VersionedTensor::kIsCopied)) == 0);
        tensor = &versioned.tensor;
    } else if (PyCapsule_IsValid(capsule.ptr(), "dltensor") != 0) {
        tensor = static_cast<const Tensor*>(capsule.data());
    } else {
        throw nb::buffer_error("its capsule is not an unused DLPack tensor");
    }
    if (tensor->ndim < 0) throw nb::buffer_error("its DLPack tensor has a negative rank");
    const auto list_of = [&](const int64_t* first) {
        return nb::cast(std::vector(first, first + tensor->ndim));
    };
    return nb::make_tuple(
        reinterpret_cast<uintptr_t>(tensor->data) + tensor->byte_offset, list_of(tensor->shape),
        tensor->strides != nullptr ? list_of(tensor->strides) : nb::none(),
        nb::make_tuple(tensor->dtype.code, tensor->dtype.bits, tensor->dtype.lanes), is_writable);
}

// The result has __dlpack__ and __dlpack_device__.
nb::ndarray<nb::array_api> exported(const Array& array, uint8_t code, int device_type, int device) {
    std::vector<size_t> shape;
    std::vector<int64_t> strides;
    for (const Axis& axis : array.axes) {
        shape.push_back(axis.extent);
        strides.push_back(axis.stride);
    }
    const nb::dlpack::dtype dtype{code, static_cast<uint8_t>(8 * array.item_bytes()), 1};
    return {array.data, shape.size(), shape.data(), array.owner, strides.data(), dtype, device_type, device};
}

}  // namespace

void bind_dlpack(nb::module_& module) {
    module.def("describe_capsule", &describe);
    module.def("exported", &exported, nb::rv_policy::reference);
}

}  // namespace libpar::python
