#include "conformance/column.h"

#include <algorithm>
#include <charconv>

#include "conformance/halves.h"

namespace conformance {

std::string type_name(par_type type) {
    constexpr std::array kNames{"i8",  "u8",  "i16", "u16", "i32",  "u32", "i64",
                                "u64", "f32", "f64", "f16", "bf16", "bool"};
    return is_record(type) ? "record(" + std::to_string(par_type_size(type)) + ")" : kNames.at(type - PAR_I8);
}

std::string format_element(par_type type, const std::byte* element) {
    if (is_half(type)) {
        const float value = half_value(type, element);
        return format_element(PAR_F32, reinterpret_cast<const std::byte*>(&value));
    }
    if (type == PAR_BOOL) return format_element(PAR_U8, element);
    if (is_record(type)) {
        constexpr size_t kMostBytes = 16;
        std::string text;
        for (size_t k = 0; k < std::min(par_type_size(type), kMostBytes); ++k) {
            for (const int shift : {4, 0})
                text += "0123456789abcdef"[std::to_integer<int>(element[k]) >> shift & 15];
        }
        return par_type_size(type) > kMostBytes ? text + "..." : text;
    }
    return with_type(type, [&](auto value) {
        std::memcpy(&value, element, sizeof value);
        std::array<char, 32> text{};
        return std::string(text.data(), std::to_chars(text.begin(), text.end(), value).ptr);
    });
}

std::string format_column(const Column& column) {
    constexpr size_t kMostElements = 64;
    std::string text = "[";
    for (size_t j = 0; j < std::min(column.size, kMostElements); ++j) {
        text += (j == 0 ? "" : ", ") + format_element(column.type, column.at(j));
    }
    return text + (column.size > kMostElements ? ", ...]" : "]");
}

}  // namespace conformance
