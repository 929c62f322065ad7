// Checks of array arguments. Each throws with the argument's name: PAR_ERROR_ARGUMENT, or PAR_ERROR_DEVICE
// for a device that this process can no longer use.
#pragma once

#include "request/request.h"

namespace libpar {

// What par_slice, par_field and par_strided give when they are out of range. It differs from a zeroed array,
// which some calls take for an output that is not wanted.
inline constexpr par_array kOutOfRangeArray{nullptr, SIZE_MAX, 0, 0, 0};

// An expression of the longest text cannot name more inputs than this.
inline constexpr size_t kMostInputs = size_t{1} << 15;

// An argument's name, such as "out" or "in[2]". It is made into text only for a message.
struct Name {
    Name(const char* whole) : text(whole) {}
    Name(const char* list, size_t position) : text(list), index(position) {}

    const char* text;
    std::optional<size_t> index;
};

void append(std::string& text, const Name& name);

template <class Pointer>
void require_pointer(std::string_view name, Pointer pointer) {
    if (pointer == nullptr) reject(name, " is NULL");
}

// This checks a pointer to a struct of the caller's that starts with its size.
template <class Struct>
void require_sized(std::string_view name, const Struct* pointer, size_t smallest = 1) {
    constexpr size_t kLargestPlausible = 4096;
    require_pointer(name, pointer);
    const size_t size = pointer->struct_size;
    if (size < smallest || size % alignof(Struct) != 0 || size > kLargestPlausible) {
        reject(name, "->struct_size is ", size, "; set it to the struct's sizeof");
    }
}

bool is_valid(const par_array& array);
void check_type(Name name, par_type type);
void check_space(Name name, uint32_t space);
void check_input(Name name, const par_array& array);
void check_output(Name name, const par_array& array);
par_order checked_order(par_order order);

// A zeroed array stands for an optional output that is not wanted.
inline bool is_zeroed(const par_array& array) {
    return array.data == nullptr && array.size == 0 && array.stride == 0 && array.type == 0 &&
           array.space == 0;
}

// Most arrays are packed numbers on the host. Passing those at a glance saves a small call a tenth of its
// time.
inline bool is_plainly_valid(const par_array& array) {
    constexpr unsigned kBitsFarFromOverflow = 56;
    const auto address = reinterpret_cast<uintptr_t>(array.data);
    return is_number(array.type) && array.stride == 0 && array.space == 0 && address != 0 &&
           (address | array.size) >> kBitsFarFromOverflow == 0 && (address & (size_of(array.type) - 1)) == 0;
}

// These check an argument, and give an operand that points to it.

inline Source input(const char* name, const par_array& array) {
    if (!is_plainly_valid(array)) check_input(name, array);
    return {array, name};
}

inline Sink output(const char* name, const par_array& array) {
    if (!is_plainly_valid(array)) check_output(name, array);
    return {array, name};
}

Source input(const char* name, par_array&& temporary) = delete;
Sink output(const char* name, par_array&& temporary) = delete;

Source inputs(const char* name, const par_array* list, size_t count, size_t size);
Source numbers(const char* name, const par_array& array);
Source segment_offsets(const par_array& offsets);
// No more of the array is used than `in` has elements.
Sink compacted_output(const char* name, const par_array& array, const Source& in);

void require_room_for_all(Name name, size_t size, Name in_name, size_t in_size);
void require_an_offset(size_t offsets_size);
void require_segment_count(size_t out_size, size_t offsets_size);
void require_edge_count(size_t edges_size, Name bins_name, size_t bins);
// Sets the bounds of a histogram whose `out` is set.
void set_even_bins(Scatter& histogram, double low, double high);
size_t grid_size(const size_t* extents, size_t rank, par_layout layout);
void check_grid(const size_t* extents, size_t rank, par_layout layout, size_t size);

// These check operands of one column.

void require_numbers(const Operand& operand);
void require_type(const Operand& operand, const Operand& other);
void require_index_type(const Operand& operand);
// `what` is "index" or "count".
void require_to_hold(const Operand& operand, std::string_view what, size_t highest);
void require_size(Name name, size_t size, Name other_name, size_t other_size);
inline void require_size(const Operand& operand, const Operand& other) {
    require_size(operand.name, operand.size, other.name, other.size);
}

// Each column that the map reads by value needs the source's size, which comes from `size_name`.
void require_column_sizes(const Source& source, Name size_name);

// A sink overlaps no other operand, except that it may be exactly a column that is read in step with it.
void check_overlaps(const Accesses& accesses);

}  // namespace libpar
