#include "api/checks.h"

#include "api/overlap.h"
#include "plugin/registry.h"
#include "support/arrays.h"

namespace libpar {
namespace {

enum class Fault : uint8_t { kNone, kOutOfRange, kType, kNull, kTooLarge, kAddress, kStride };

// Whether the elements' bytes could all have addresses.
bool fits_in_memory(const par_array& array) {
    const auto address = reinterpret_cast<uintptr_t>(array.data);
    const auto size = static_cast<ptrdiff_t>(size_of(array.type));
    ptrdiff_t packed_bytes = 0;
    ptrdiff_t reach = 0;
    uintptr_t last = 0;
    uintptr_t end = 0;
    return !__builtin_mul_overflow(array.size, size, &packed_bytes) &&
           !__builtin_mul_overflow(array.size - 1, stride_of(array), &reach) && reach != PTRDIFF_MIN &&
           !__builtin_add_overflow(address, reach, &last) &&
           !__builtin_add_overflow(std::max(address, last), size, &end);
}

Fault find_fault(const par_array& array) {
    if (!is_type(array.type))
        return array.type == 0 && array.size == kOutOfRangeArray.size ? Fault::kOutOfRange : Fault::kType;
    if (array.size == 0) return Fault::kNone;
    if (array.data == nullptr) return Fault::kNull;
    if (!fits_in_memory(array)) return Fault::kTooLarge;
    const size_t low_bits = is_number(array.type) ? size_of(array.type) - 1 : 0;
    if ((reinterpret_cast<uintptr_t>(array.data) & low_bits) != 0) return Fault::kAddress;
    return (static_cast<size_t>(array.stride) & low_bits) != 0 ? Fault::kStride : Fault::kNone;
}

[[noreturn]] void reject_type(Name name, par_type type) {
    if (type >= kRecordFlag)
        reject(name, " is a record of ", type - kRecordFlag, " bytes, but records have 1 to ",
               kLargestRecord);
    reject(name, " has the unknown type ", type);
}

}  // namespace

void append(std::string& text, const Name& name) {
    text += name.index ? concat(name.text, '[', *name.index, ']') : name.text;
}

bool is_valid(const par_array& array) { return find_fault(array) == Fault::kNone; }

void check_type(Name name, par_type type) {
    if (!is_type(type)) reject_type(name, type);
}

void check_input(Name name, const par_array& array) {
    switch (find_fault(array)) {
        case Fault::kNone: break;
        case Fault::kOutOfRange: reject(name, " comes from a par_slice or par_field that was out of range");
        case Fault::kType: reject_type(name, array.type);
        case Fault::kNull: reject(name, " has ", counted(array.size, "element"), ", but its data is NULL");
        case Fault::kTooLarge:
            reject(name, " is too large: ", array.size, " elements with a stride of ", stride_of(array),
                   " bytes overflow an address");
        case Fault::kAddress:
            reject(name, " is misaligned: ", type_name(array.type),
                   " data needs an address that is a multiple of ", size_of(array.type));
        case Fault::kStride:
            reject(name, " is misaligned: its stride of ", array.stride, " bytes is not a multiple of ",
                   size_of(array.type));
    }
    check_space(name, array.space);
}

void check_space(Name name, uint32_t space) {
    if (space == 0) return;
    const Device* device = Registry::instance().find_device(space);
    if (device == nullptr) reject(name, " is in space ", space, ", which names no device");
    if (!device->backend.can_be_entered())
        fail(PAR_ERROR_DEVICE, name, " is on ", device->label, ", which ", device->backend.why_unreachable());
}

void check_output(Name name, const par_array& array) {
    check_input(name, array);
    if (array.size > 1 && static_cast<size_t>(std::abs(stride_of(array))) < size_of(array.type)) {
        reject(name, "'s elements overlap each other: its stride is ", array.stride, " bytes, and each has ",
               size_of(array.type));
    }
}

std::span<const par_array> check_inputs(const char* name, const par_array* list, size_t count) {
    if (count != 0) require_pointer(name, list);
    if (count > kMostInputs) reject(name, "_count is ", count, ", but the most is ", kMostInputs);
    for (size_t k = 0; k < count; ++k) check_input({name, k}, list[k]);
    return {list, count};
}

bool check_optional_output(Name name, const par_array& array) {
    const bool is_zeroed =
        array.data == nullptr && array.size == 0 && array.stride == 0 && array.type == 0 && array.space == 0;
    if (!is_zeroed) check_output(name, array);
    return !is_zeroed;
}

void check_order(par_order order) {
    if (order != PAR_ASCENDING && order != PAR_DESCENDING)
        reject("order is ", order, ", not PAR_ASCENDING or PAR_DESCENDING");
}

void require_numbers(Name name, const par_array& array) {
    if (!is_number(array.type))
        reject(name, " is ", type_name(array.type),
               ", but numbers are needed; use par_field to pick a member");
}

void require_type(Name name, const par_array& array, Name other_name, const par_array& other) {
    if (array.type != other.type)
        reject(name, " is ", type_name(array.type), ", but ", other_name, " is ", type_name(other.type),
               "; par_transform converts");
}

void require_index_type(Name name, const par_array& array) {
    if (!is_integer(array.type) || size_of(array.type) < sizeof(uint32_t))
        reject(name, " is ", type_name(array.type),
               ", but indices are 32- or 64-bit integers, as are offsets and counts");
}

void require_to_hold(Name name, const par_array& array, std::string_view what, size_t highest) {
    require_index_type(name, array);
    if (highest > highest_integer(array.type))
        reject(name, " is ", type_name(array.type), ", which cannot hold the ", what, ' ', highest);
}

void require_room(Name name, const par_array& array, Name other, size_t size) {
    if (array.size < size)
        reject(name, " has ", counted(array.size, "element"), ", but needs room for all ", size, " of ",
               other);
}

void require_apart(std::initializer_list<NamedArray> inputs, std::initializer_list<NamedArray> outputs) {
    for (const NamedArray& output : outputs) {
        for (const NamedArray& input : inputs)
            require_disjoint(input.name, input.array, output.name, output.array);
        for (const NamedArray& earlier : std::span(outputs.begin(), &output))
            require_disjoint(earlier.name, earlier.array, output.name, output.array);
    }
}

void require_size(Name name, const par_array& array, Name other, size_t size) {
    if (array.size != size)
        reject(name, " has ", counted(array.size, "element"), ", but ", other, " has ", size);
}

void require_disjoint(Name name, const par_array& array, Name other_name, const par_array& other) {
    if (overlap(array, other)) reject(name, " and ", other_name, " overlap");
}

void require_disjoint_or_same(Name name, const par_array& in, const par_array& out) {
    if (!same_elements(in, out) && overlap(in, out)) {
        reject(name,
               " and out overlap; to work in place they need the same address, stride and element size");
    }
}

void require_input_sizes(const char* name, std::span<const par_array> inputs, const Operation& map,
                         Name size_name, size_t size) {
    for (size_t k = 0; k < inputs.size(); ++k) {
        if (!map.only_indexes(k)) require_size({name, k}, inputs[k], size_name, size);
    }
}

}  // namespace libpar
