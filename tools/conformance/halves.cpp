#include "conformance/halves.h"

#include <algorithm>
#include <cmath>

namespace conformance {
namespace {

constexpr int kSign = 0x8000;

struct Format {
    explicit Format(par_type type)
        : mantissa_bits(type == PAR_F16 ? 10 : 7), least_exponent(type == PAR_F16 ? -14 : -126) {}

    int infinity() const { return (kSign - 1) >> mantissa_bits << mantissa_bits; }

    int mantissa_bits;
    int least_exponent;
};

int nearest_bits(Format format, double magnitude) {
    if (std::isnan(magnitude)) return format.infinity() | 1 << (format.mantissa_bits - 1);
    if (std::isinf(magnitude)) return format.infinity();
    const int exponent = std::max(std::ilogb(magnitude), format.least_exponent);
    const auto units =
        static_cast<int>(std::nearbyint(std::ldexp(magnitude, format.mantissa_bits - exponent)));
    // The leading bit of a normal number carries into the exponent field.
    return std::min(((exponent - format.least_exponent) << format.mantissa_bits) + units, format.infinity());
}

float magnitude_of(Format format, int bits) {
    if (bits >= format.infinity()) return bits == format.infinity() ? INFINITY : NAN;
    const int steps = std::max((bits >> format.mantissa_bits) - 1, 0);
    return std::ldexp(static_cast<float>(bits - (steps << format.mantissa_bits)),
                      format.least_exponent + steps - format.mantissa_bits);
}

}  // namespace

float half_value(par_type type, const std::byte* element) {
    uint16_t bits = 0;
    std::memcpy(&bits, element, sizeof bits);
    const float magnitude = magnitude_of(Format(type), bits % kSign);
    return bits >= kSign ? -magnitude : magnitude;
}

Column widened(const Column& column) {
    Column result(arithmetic_type(column.type), column.size);
    if (!is_half(column.type)) result.bytes = column.bytes;
    for (size_t j = 0; is_half(column.type) && j < column.size; ++j)
        result.set(j, half_value(column.type, column.at(j)));
    return result;
}

Column rounded_to_halves(const Column& singles, par_type type) {
    Column result(type, singles.size);
    for (size_t j = 0; j < singles.size; ++j) {
        const auto value = singles.get<float>(j);
        const int sign = std::signbit(value) ? kSign : 0;
        result.set(j, static_cast<uint16_t>(sign | nearest_bits(Format(type), std::fabs(value))));
    }
    return result;
}

Column truth_values(const Column& doubles) {
    Column result(PAR_BOOL, doubles.size);
    for (size_t j = 0; j < doubles.size; ++j) result.set(j, doubles.get<double>(j) != 0);
    return result;
}

}  // namespace conformance
