// How C++ types map to libpar's.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "par/array.h"
#include "par/cpp/half.hpp"

namespace par::detail {

template <class T>
using Bare = std::remove_cv_t<std::remove_reference_t<T>>;

template <bool kCondition>
using If = std::enable_if_t<kCondition, int>;

template <class...>
inline constexpr bool kNever = false;

template <class T, class... Choices>
inline constexpr bool kIsOneOf = (std::is_same_v<T, Choices> || ...);

template <class T, bool = std::is_integral_v<T>>
inline constexpr bool kIsInteger = false;
template <class T>
inline constexpr bool kIsInteger<T, true> = sizeof(T) <= sizeof(uint64_t);

template <class T>
inline constexpr bool kIsNumber = kIsInteger<T> || kIsOneOf<T, float, double>;

template <class T>
inline constexpr bool kIsHalf = kIsOneOf<T, float16, bfloat16>;

// The limits of a record's size, and of the alignment of libpar's scratch.
inline constexpr size_t kLargestRecord = (size_t{1} << 24) - 1;
inline constexpr size_t kScratchAlignment = 64;

// Whether libpar may copy a T as bytes. The second test admits std::pair, whose assignment is not trivial.
template <class T>
inline constexpr bool kIsPlain =
    sizeof(T) <= kLargestRecord && alignof(T) <= kScratchAlignment &&
    (std::is_trivially_copyable_v<T> ||
     (std::is_trivially_copy_constructible_v<T> && std::is_trivially_destructible_v<T>));

// The macro PAR_RECORD has a C-style cast, which would trigger -Wold-style-cast in users' code.
inline constexpr par_type kRecordFlag = 0x80000000U;

// A bool is a u8 that is 0 or 1.
template <class T>
constexpr par_type type_of() {
    if constexpr (kIsInteger<T>) {
        constexpr par_type kSigned = sizeof(T) == 1   ? PAR_I8
                                     : sizeof(T) == 2 ? PAR_I16
                                     : sizeof(T) == 4 ? PAR_I32
                                                      : PAR_I64;
        return std::is_signed_v<T> ? kSigned : kSigned + (PAR_U8 - PAR_I8);
    } else if constexpr (kIsNumber<T>) {
        return sizeof(T) == 4 ? PAR_F32 : PAR_F64;
    } else if constexpr (kIsHalf<T>) {
        return std::is_same_v<T, float16> ? PAR_F16 : PAR_BF16;
    } else {
        static_assert(sizeof(T) <= kLargestRecord, "libpar: an element must be smaller than 16 MiB");
        return kRecordFlag | static_cast<par_type>(sizeof(T));
    }
}

// An enum is a record to a lambda, but its underlying integer as a key or a column.
template <class T>
constexpr par_type column_type_of() {
    if constexpr (std::is_enum_v<T>) {
        return type_of<std::underlying_type_t<T>>();
    } else {
        return type_of<T>();
    }
}

// par_host_array takes a const pointer, so g++ would warn that an uninitialised output is read.
inline par_array host_array(const void* data, size_t size, par_type type) {
    return {const_cast<void*>(data), size, 0, type, 0};
}

template <class T>
par_array array_of_one(const T& value) {
    return host_array(__builtin_addressof(value), 1, type_of<T>());
}

}  // namespace par::detail
