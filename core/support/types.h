// The table of element types, with all that the core knows of each.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

#include "par/plugin.h"

namespace libpar {

enum class NumberKind : uint8_t { kSigned, kUnsigned, kFloat };

struct NumberType {
    std::string_view name;
    uint8_t size;
    NumberKind kind;
    uint64_t capability = PAR_CAN_INTEGERS;
    uint64_t uses = 0;            // PAR_USES_* flags of any computation in this type
    uint64_t division_uses = 0;   // further flags of a division or square root
    std::string_view c_suffix{};  // of a float literal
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
    {"f32", 4, NumberKind::kFloat, PAR_CAN_F32, PAR_USES_F32, PAR_USES_F32_DIVISION, "f"},
    {"f64", 8, NumberKind::kFloat, PAR_CAN_F64, PAR_USES_F64},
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
constexpr bool is_unsigned(par_type type) { return has_kind(type, NumberKind::kUnsigned); }
constexpr bool is_integer(par_type type) { return is_number(type) && !is_float(type); }

// No engine or plugin sees these three. A call that has one decodes and encodes it, as a view would.
constexpr bool is_encoded(par_type type) { return type >= PAR_F16 && type <= PAR_BOOL; }
constexpr bool is_half(par_type type) { return type == PAR_F16 || type == PAR_BF16; }
constexpr par_type storage_type(par_type type) {
    return is_half(type) ? par_type{PAR_U16} : type == PAR_BOOL ? par_type{PAR_U8} : type;
}
constexpr par_type arithmetic_type(par_type type) {
    return is_half(type) ? par_type{PAR_F32} : storage_type(type);
}

constexpr bool is_type(par_type type) { return is_number(type) || is_record(type) || is_encoded(type); }

constexpr size_t size_of(par_type type) {
    if (is_number(type)) return kNumberTypes[type].size;
    return is_encoded(type) ? kNumberTypes[storage_type(type)].size : type & kLargestRecord;
}

constexpr size_t size_or_zero(par_type type) { return is_type(type) ? size_of(type) : 0; }

constexpr uint64_t capability_of(par_type type) {
    return is_number(type) ? kNumberTypes[type].capability : is_record(type) ? PAR_CAN_RECORDS : 0;
}

// Returns 0 if there is no such type.
constexpr par_type number_type(NumberKind kind, size_t bytes) {
    for (par_type type = PAR_I8; is_number(type); ++type) {
        if (has_kind(type, kind) && size_of(type) == bytes) return type;
    }
    return 0;
}
constexpr par_type unsigned_type(size_t bytes) { return number_type(NumberKind::kUnsigned, bytes); }

constexpr uint64_t all_ones(par_type type) { return UINT64_MAX >> (64 - 8 * size_of(type)); }
constexpr uint64_t highest_integer(par_type type) { return all_ones(type) >> (is_signed(type) ? 1 : 0); }

inline std::string type_name(par_type type) {
    if (is_number(type)) return std::string(kNumberTypes[type].name);
    if (is_encoded(type)) return std::array{"f16", "bf16", "bool"}[type - PAR_F16];
    return "record(" + std::to_string(size_of(type)) + ")";
}

// The one dispatch on element type: a table, indexed by par_type, of entry(T{}) or Row::entry<T>().
template <class Entry>
constexpr auto per_type(const Entry& entry) {
    return std::array{decltype(entry(0)){}, entry(int8_t{}),  entry(uint8_t{}),  entry(int16_t{}),
                      entry(uint16_t{}),    entry(int32_t{}), entry(uint32_t{}), entry(int64_t{}),
                      entry(uint64_t{}),    entry(float{}),   entry(double{})};
}
static_assert(per_type([](auto zero) { return sizeof zero; }).size() == kNumberTypes.size());

template <class Row>
constexpr auto per_type() {
    return per_type([]<class T>(T /*zero*/) { return Row::template entry<T>(); });
}

// It holds any integer element, and the sum or signed product of two.
__extension__ using Int128 = __int128;

template <class T>
using BitsOf = std::conditional_t<
    sizeof(T) == 1, uint8_t,
    std::conditional_t<sizeof(T) == 2, uint16_t, std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>>;

// The type holds -1, and positions up to `highest`.
constexpr par_type position_type(size_t highest) { return highest <= INT32_MAX ? PAR_I32 : PAR_I64; }

}  // namespace libpar
