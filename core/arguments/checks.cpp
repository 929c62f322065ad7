#include "arguments/checks.h"

#include <cmath>

#include "par/cpp/detail/overlap.hpp"
#include "plugin/registry.h"
#include "process/float_mode.h"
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
    const size_t low_bits = is_record(array.type) ? 0 : size_of(array.type) - 1;
    if ((reinterpret_cast<uintptr_t>(array.data) & low_bits) != 0) return Fault::kAddress;
    return (static_cast<size_t>(array.stride) & low_bits) != 0 ? Fault::kStride : Fault::kNone;
}

[[noreturn]] void reject_type(Name name, par_type type) {
    if (type >= kRecordFlag)
        reject(name, " is a record of ", type == kRecordFlag ? "0" : "too many",
               " bytes, but records have 1 to ", kLargestRecord);
    if (type == PAR_VIEW) reject(name, " is a view, which only an algorithm takes");
    reject(name, " has the unknown type ", type);
}

void check_overlap(const Access& access, size_t k, const Operand& sink) {
    const Operand& operand = *access.operand;
    for (const par_array& written : sink.columns) {
        if (!par::detail::overlap<size_of>(operand.columns[k], written)) continue;
        const bool is_in_step = access.role == Role::kReadInStep;
        const bool is_indexed = is_in_step && access.map->indexes(k);
        if (is_in_step && !is_indexed && same_elements(operand.columns[k], written)) continue;
        reject(operand.is_list ? Name(operand.name, k) : Name(operand.name), " and ", sink.name, " overlap",
               is_indexed   ? ", but op indexes that input"
               : is_in_step ? "; to work in place they need the same address, stride and element size"
                            : "");
    }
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
        case Fault::kOutOfRange:
            reject(name,
                   " comes from a par_slice or par_field that was out of range, a par_strided by 0, or any "
                   "of those of a view");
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

par_order checked_order(par_order order) {
    if (order != PAR_ASCENDING && order != PAR_DESCENDING)
        reject("order is ", order, ", not PAR_ASCENDING or PAR_DESCENDING");
    return order;
}

Source inputs(const char* name, const par_array* list, size_t count, size_t size) {
    if (count != 0) require_pointer(name, list);
    if (count > kMostInputs) reject(name, "_count is ", count, ", but the most is ", kMostInputs);
    for (size_t k = 0; k < count; ++k) {
        if (!is_plainly_valid(list[k])) check_input({name, k}, list[k]);
    }
    return {{list, count}, size, name};
}

Source numbers(const char* name, const par_array& array) {
    const Source source = input(name, array);
    require_numbers(source);
    return source;
}

void require_an_offset(size_t offsets_size) {
    if (offsets_size == 0) reject("offsets is empty, but needs one more element than there are segments");
}

Source segment_offsets(const par_array& offsets) {
    const Source source = input("offsets", offsets);
    require_index_type(source);
    require_an_offset(offsets.size);
    return source;
}

Sink compacted_output(const char* name, const par_array& array, const Source& in) {
    Sink sink = output(name, array);
    sink.size = std::min(array.size, in.size);
    return sink;
}

void require_room_for_all(Name name, size_t size, Name in_name, size_t in_size) {
    if (size < in_size)
        reject(name, " has ", counted(size, "element"), ", but needs room for all ", in_size, " of ",
               in_name);
}

void require_segment_count(size_t out_size, size_t offsets_size) {
    if (out_size != offsets_size - 1)
        reject("out has ", counted(out_size, "element"), ", but offsets gives ",
               counted(offsets_size - 1, "segment"));
}

void require_edge_count(size_t edges_size, Name bins_name, size_t bins) {
    if (edges_size != bins + 1)
        reject("edges has ", counted(edges_size, "element"), ", but needs one more than ", bins_name,
               ", which has ", bins);
}

void set_even_bins(Scatter& histogram, double low, double high) {
    const StandardFloatMode mode;
    if (!std::isfinite(low) || !std::isfinite(high))
        reject(std::isfinite(low) ? "high" : "low", " is not finite");
    if (low >= high) reject("low is not below high");
    if (!std::isfinite((high - low) * static_cast<double>(histogram.out.size)))
        reject("low and high are too far apart: (high - low) * bins overflows");
    histogram.low = low;
    histogram.high = high;
}

size_t grid_size(const size_t* extents, size_t rank, par_layout layout) {
    if (rank == 0 || rank > expr::kMostDimensions)
        reject("rank is ", rank, ", but a grid has 1 to ", expr::kMostDimensions, " dimensions");
    require_pointer("extents", extents);
    if (layout != PAR_LAYOUT_RIGHT && layout != PAR_LAYOUT_LEFT)
        reject("layout is ", layout, ", not PAR_LAYOUT_RIGHT or PAR_LAYOUT_LEFT");
    const std::span grid(extents, rank);
    size_t product = std::ranges::count(grid, 0) == 0 ? 1 : 0;
    for (const size_t extent : grid) {
        if (__builtin_mul_overflow(product, extent, &product)) reject("the product of the extents overflows");
    }
    return product;
}

void check_grid(const size_t* extents, size_t rank, par_layout layout, size_t size) {
    if (const size_t product = grid_size(extents, rank, layout); product != size)
        reject("out has ", counted(size, "element"), ", but the product of the extents is ", product);
}

void require_numbers(const Operand& operand) {
    if (!is_number(operand.array().type))
        reject(operand.name, " is ", type_name(operand.array().type),
               ", but numbers are needed; use par_field to pick a member");
}

void require_type(const Operand& operand, const Operand& other) {
    if (operand.array().type != other.array().type)
        reject(operand.name, " is ", type_name(operand.array().type), ", but ", other.name, " is ",
               type_name(other.array().type), "; par_transform converts");
}

void require_index_type(const Operand& operand) {
    if (const par_type type = operand.array().type; !is_integer(type) || size_of(type) < sizeof(uint32_t))
        reject(operand.name, " is ", type_name(type),
               ", but indices are 32- or 64-bit integers, as are offsets and counts");
}

void require_to_hold(const Operand& operand, std::string_view what, size_t highest) {
    require_index_type(operand);
    if (const par_type type = operand.array().type; highest > highest_integer(type))
        reject(operand.name, " is ", type_name(type), ", which cannot hold the ", what, ' ', highest);
}

void require_size(Name name, size_t size, Name other_name, size_t other_size) {
    if (size != other_size)
        reject(name, " has ", counted(size, "element"), ", but ", other_name, " has ", other_size);
}

void require_column_sizes(const Source& source, Name size_name) {
    for (size_t k = 0; k < source.columns.size(); ++k) {
        if (!source.map.only_indexes(k))
            require_size({source.name, k}, source.columns[k].size, size_name, source.size);
    }
}

void check_overlaps(const Accesses& accesses) {
    for (const Access& later : accesses) {
        if (!later.writes()) continue;
        for (const Access& earlier : std::span(accesses.begin(), &later)) {
            for (size_t k = 0; k < earlier.operand->columns.size(); ++k)
                check_overlap(earlier, k, *later.operand);
        }
    }
}

}  // namespace libpar
