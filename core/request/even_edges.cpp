#include "request/even_edges.h"

#include <cfloat>
#include <cmath>
#include <limits>

#include "process/float_mode.h"

namespace libpar {
namespace {

// These are numpy.linspace's, rounded to the type as numpy.histogram rounds them.
template <std::floating_point T>
size_t write_edges(double low, double high, size_t bins, T* edges) {
    const double largest = std::numeric_limits<T>::max();
    if (high < -largest) return 0;
    const double step = (high - low) / static_cast<double>(bins);
    size_t used = 0;
    for (; used < bins; ++used) {
        const double edge = std::min(static_cast<double>(used) * step + low, high);
        if (edge > largest) break;
        edges[used] = static_cast<T>(std::max(edge, -largest));
    }
    edges[used] = static_cast<T>(std::min(high, largest));
    return used;
}

// A bin starts at the first integer that is not below its real edge. The real edges are stepped through in
// fixed point, with a remainder, so that nothing is rounded unless the bounds' bits span more than 125.
template <std::integral T>
size_t write_edges(double low, double high, size_t bins, T* edges) {
    constexpr int kFixedBits = 125;
    constexpr double kBeyondAnyInteger = 0x1p65;
    const auto integer = [&](double whole) {
        return static_cast<Int128>(std::clamp(whole, -kBeyondAnyInteger, kBeyondAnyInteger));
    };
    const Int128 bottom = std::max<Int128>(integer(std::ceil(low)), std::numeric_limits<T>::min());
    const Int128 top = std::min<Int128>(integer(std::floor(high)), std::numeric_limits<T>::max());
    if (bottom > top) return 0;

    const int fraction_bits = kFixedBits - 1 - std::max(std::ilogb(std::max(-low, high)), 0);
    auto fixed = static_cast<Int128>(std::ldexp(low, fraction_bits));
    const Int128 width = static_cast<Int128>(std::ldexp(high, fraction_bits)) - fixed;
    const Int128 step = width / bins;
    const auto step_remainder = static_cast<size_t>(width % bins);
    size_t remainder = 0;
    size_t used = 0;
    for (; used < bins; ++used) {
        const Int128 rounded_up = fixed + (remainder != 0 ? 1 : 0);
        const Int128 edge = fraction_bits >= 0
                                ? -(-rounded_up >> fraction_bits)
                                : integer(std::ldexp(static_cast<double>(rounded_up), -fraction_bits));
        if (used != 0 && edge > top) break;
        edges[used] = static_cast<T>(used != 0 ? std::max(edge, bottom) : bottom);
        fixed += step;
        remainder += step_remainder;
        if (remainder < bins) continue;
        remainder -= bins;
        ++fixed;
    }
    edges[used] = static_cast<T>(top);
    return used;
}

}  // namespace

double even_width(const Scatter& histogram) {
    return (histogram.high - histogram.low) / static_cast<double>(histogram.out.size);
}

// Float edges are rounded, so their bins must be several ULPs wide.
bool has_regular_edges(const Scatter& histogram) {
    constexpr double kFewestUlps = 8;
    const par_type type = histogram.in.type();
    const double magnitude = std::max({-histogram.low, histogram.high, double{FLT_MIN}});
    const double ulp = is_integer(type) ? DBL_MIN : magnitude * (type == PAR_F32 ? FLT_EPSILON : DBL_EPSILON);
    return even_width(histogram) >= kFewestUlps * ulp && histogram.out.size < INT32_MAX - 1;
}

size_t write_even_edges(const Scatter& histogram, void* edges) {
    using Writer = size_t (*)(const Scatter& histogram, void* edges);
    static constexpr auto kWriters = per_type([]<class T>(T /*zero*/) -> Writer {
        return [](const Scatter& own, void* out) {
            return write_edges(own.low, own.high, own.out.size, static_cast<T*>(out));
        };
    });
    const StandardFloatMode mode;
    return kWriters[histogram.in.type()](histogram, edges);
}

}  // namespace libpar
