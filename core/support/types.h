#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

#include "par/array.h"

namespace libpar {

enum class NumberKind : uint8_t { kSigned, kUnsigned, kFloat };

struct NumberType {
    std::string_view name;
    uint8_t size;
    NumberKind kind;
};

// Indexed by par_type.
inline constexpr std::array<NumberType, 11> kNumberTypes{{
    {},
    {"i8", 1, NumberKind::kSigned},
    {"u8", 1, NumberKind::kUnsigned},
    {"i16", 2, NumberKind::kSigned},
    {"u16", 2, NumberKind::kUnsigned},
    {"i32", 4, NumberKind::kSigned},
    {"u32", 4, NumberKind::kUnsigned},
    {"i64", 8, NumberKind::kSigned},
    {"u64", 8, NumberKind::kUnsigned},
    {"f32", 4, NumberKind::kFloat},
    {"f64", 8, NumberKind::kFloat},
}};

inline constexpr par_type kRecordFlag = PAR_RECORD(0U);
inline constexpr size_t kLargestRecord = (size_t{1} << 24) - 1;

constexpr bool is_number(par_type type) { return type - PAR_I8 < kNumberTypes.size() - PAR_I8; }
constexpr bool is_record(par_type type) { return type > kRecordFlag && type - kRecordFlag <= kLargestRecord; }
constexpr bool has_kind(par_type type, NumberKind kind) {
    return is_number(type) && kNumberTypes[type].kind == kind;
}
constexpr bool is_float(par_type type) { return has_kind(type, NumberKind::kFloat); }
constexpr bool is_signed(par_type type) { return has_kind(type, NumberKind::kSigned); }
constexpr bool is_integer(par_type type) { return is_number(type) && !is_float(type); }

constexpr bool is_type(par_type type) { return is_number(type) || is_record(type); }

constexpr size_t size_of(par_type type) {
    return is_number(type) ? kNumberTypes[type].size : type & kLargestRecord;
}

// As par_type_size.
constexpr size_t size_or_zero(par_type type) { return is_type(type) ? size_of(type) : 0; }

// Of a number type's width, in the low end.
constexpr uint64_t all_ones(par_type type) { return UINT64_MAX >> (64 - 8 * size_of(type)); }
constexpr uint64_t highest_integer(par_type type) { return all_ones(type) >> (is_signed(type) ? 1 : 0); }

inline std::string type_name(par_type type) {
    if (is_number(type)) return std::string(kNumberTypes[type].name);
    return "record(" + std::to_string(size_of(type)) + ")";
}

template <class... Types>
struct TypeList {};

// In the order of their codes.
using Numbers =
    TypeList<int8_t, uint8_t, int16_t, uint16_t, int32_t, uint32_t, int64_t, uint64_t, float, double>;

template <class Entry>
using PerType = std::array<Entry, kNumberTypes.size()>;

// The one dispatch on element type: a table, indexed by par_type, of Row::entry<T>().
template <class Row, class... Types>
constexpr auto per_type(TypeList<Types...> /*numbers*/) {
    using Entry = decltype(Row::template entry<int32_t>());
    return PerType<Entry>{Entry{}, Row::template entry<Types>()...};
}

template <class Row>
constexpr auto per_type() {
    return per_type<Row>(Numbers{});
}

template <class T>
using BitsOf = std::conditional_t<
    sizeof(T) == 1, uint8_t,
    std::conditional_t<sizeof(T) == 2, uint16_t, std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>>;

}  // namespace libpar
