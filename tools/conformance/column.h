#pragma once

#include <array>
#include <cstddef>
#include <cstring>
#include <stdexcept>
#include <string>
#include <vector>

#include "par/par.h"

namespace conformance {

inline constexpr std::array<par_type, 10> kNumberTypes{PAR_I8,  PAR_U8,  PAR_I16, PAR_U16, PAR_I32,
                                                       PAR_U32, PAR_I64, PAR_U64, PAR_F32, PAR_F64};

constexpr bool is_float(par_type type) { return type == PAR_F32 || type == PAR_F64; }
constexpr bool is_half(par_type type) { return type == PAR_F16 || type == PAR_BF16; }
constexpr bool is_record(par_type type) { return type > PAR_VIEW; }

std::string type_name(par_type type);

// Calls body(T{}) with the C++ type of a number type.
template <class Body>
auto with_type(par_type type, const Body& body) {
    switch (type) {
        case PAR_I8: return body(int8_t{});
        case PAR_U8: return body(uint8_t{});
        case PAR_I16: return body(int16_t{});
        case PAR_U16: return body(uint16_t{});
        case PAR_I32: return body(int32_t{});
        case PAR_U32: return body(uint32_t{});
        case PAR_I64: return body(int64_t{});
        case PAR_U64: return body(uint64_t{});
        case PAR_F32: return body(float{});
        case PAR_F64: return body(double{});
        default: throw std::logic_error(type_name(type) + " is not a number type");
    }
}

template <class T>
constexpr par_type type_of() {
    if (!std::is_arithmetic_v<T>) return PAR_RECORD(sizeof(T));
    if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? PAR_F32 : PAR_F64;
    const par_type signed_type = sizeof(T) == 1   ? PAR_I8
                                 : sizeof(T) == 2 ? PAR_I16
                                 : sizeof(T) == 4 ? PAR_I32
                                                  : PAR_I64;
    return std::is_signed_v<T> ? signed_type : signed_type + 1;
}

// Packed elements of one type.
struct Column {
    Column() = default;
    Column(par_type element_type, size_t count)
        : type(element_type), size(count), element_size(par_type_size(type)), bytes(count * element_size) {}

    template <class T>
    static Column of(const std::vector<T>& values) {
        Column column(type_of<T>(), values.size());
        for (size_t j = 0; j < values.size(); ++j) column.set(j, values[j]);
        return column;
    }

    const std::byte* at(size_t index) const { return bytes.data() + index * element_size; }
    std::byte* at(size_t index) { return bytes.data() + index * element_size; }

    // As the C API takes a value that may be left out.
    const void* first_or_null() const { return size != 0 ? at(0) : nullptr; }

    template <class T>
    T get(size_t index) const {
        T value;
        std::memcpy(&value, at(index), sizeof value);
        return value;
    }

    template <class T>
    void set(size_t index, T value) {
        std::memcpy(at(index), &value, sizeof value);
    }

    par_type type = 0;
    size_t size = 0;
    size_t element_size = 0;
    std::vector<std::byte> bytes;
};

std::string format_element(par_type type, const std::byte* element);

// "[1, 2, 3]", cut short if it is long.
std::string format_column(const Column& column);

}  // namespace conformance
