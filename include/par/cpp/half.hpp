// Half floats, for storage. libpar computes with them as floats, and rounds a result to nearest, ties to
// even.
#pragma once

#include <cstdint>
#include <cstring>

namespace par {
namespace detail {

template <class To, class From>
To same_bits(From from) {
    To to;
    std::memcpy(&to, &from, sizeof to);
    return to;
}

}  // namespace detail

// IEEE binary16.
struct float16 {
    float16() = default;
    float16(float number) {
        const auto all = detail::same_bits<uint32_t>(number);
        const uint32_t magnitude = all & 0x7fffffffU;
        uint32_t rest = (magnitude - 0x38000000U + 0xfffU + (magnitude >> 13 & 1U)) >> 13;
        // The last bit of 0.5F is worth the least denormal, so adding it rounds one.
        if (magnitude < 0x38800000U)
            rest = detail::same_bits<uint32_t>(detail::same_bits<float>(magnitude) + 0.5F) - 0x3f000000U;
        if (magnitude >= 0x477ff000U) rest = magnitude > 0x7f800000U ? 0x7e00U : 0x7c00U;
        bits = static_cast<uint16_t>((all >> 16 & 0x8000U) | rest);
    }

    operator float() const {
        const uint32_t rest = bits & 0x7fffU;
        const float magnitude =
            rest < 0x400U
                ? static_cast<float>(rest) / 16777216.0F
                : detail::same_bits<float>((rest << 13) + (rest < 0x7c00U ? 0x38000000U : 0x70000000U));
        return rest == bits ? magnitude : -magnitude;
    }

    uint16_t bits;
};

// The upper half of a float.
struct bfloat16 {
    bfloat16() = default;
    bfloat16(float number) {
        const auto all = detail::same_bits<uint32_t>(number);
        const bool is_nan = (all & 0x7fffffffU) > 0x7f800000U;
        bits = static_cast<uint16_t>(is_nan ? all >> 16 | 0x40U : (all + 0x7fffU + (all >> 16 & 1U)) >> 16);
    }

    operator float() const { return detail::same_bits<float>(uint32_t{bits} << 16); }

    uint16_t bits;
};

}  // namespace par
