// Checks of array arguments. Each throws with the argument's name: PAR_ERROR_ARGUMENT, or PAR_ERROR_DEVICE
// for a device that this process can no longer use.
#pragma once

#include <span>

#include "api/boundary.h"
#include "request/request.h"

namespace libpar {

// What par_slice and par_field give when they are out of range. It differs from a zeroed array, which
// some calls take for an output that is not wanted.
inline constexpr par_array kOutOfRangeArray{nullptr, SIZE_MAX, 0, 0, 0};

// More than an expression has room to name.
inline constexpr size_t kMostInputs = size_t{1} << 15;

// "out", or "in[2]". It is made into text only for a message.
struct Name {
    Name(const char* whole) : text(whole) {}  // NOLINT(google-explicit-constructor)
    Name(const char* list, size_t position) : text(list), index(position) {}

    const char* text;
    std::optional<size_t> index;
};

void append(std::string& text, const Name& name);

bool is_valid(const par_array& array);
void check_type(Name name, par_type type);
void check_space(Name name, uint32_t space);
void check_input(Name name, const par_array& array);
void check_output(Name name, const par_array& array);
std::span<const par_array> check_inputs(const char* name, const par_array* list, size_t count);

// Also zeroes it, for the call to fail with.
inline void check_count(size_t* count) {
    require_pointer("count", count);
    *count = 0;
}

// An output that may be a zeroed array. False if it is.
bool check_optional_output(Name name, const par_array& array);

void check_order(par_order order);
void require_numbers(Name name, const par_array& array);
void require_type(Name name, const par_array& array, Name other_name, const par_array& other);
void require_index_type(Name name, const par_array& array);
// `what` is "index" or "count".
void require_to_hold(Name name, const par_array& array, std::string_view what, size_t highest);
void require_room(Name name, const par_array& array, Name other, size_t size);

struct NamedArray {
    Name name;
    const par_array& array;
};

// No output overlaps an input, or another output.
void require_apart(std::initializer_list<NamedArray> inputs, std::initializer_list<NamedArray> outputs);

void require_size(Name name, const par_array& array, Name other, size_t size);
void require_disjoint(Name name, const par_array& array, Name other_name, const par_array& other);
void require_disjoint_or_same(Name name, const par_array& in, const par_array& out);

// Those that the map does not only index have `size` elements, which is `size_name`'s.
void require_input_sizes(const char* name, std::span<const par_array> inputs, const Operation& map,
                         Name size_name, size_t size);

}  // namespace libpar
