#include "request/accumulator.h"

#include <limits>

#include "request/builtins.h"

namespace libpar {
namespace {

// A long double holds every 64-bit integer.
struct Numbers {
    long double (*load)(const void* address);
    void (*store)(void* address, long double value);
    long double lowest;
    long double highest;
};

constexpr auto kNumbers = per_type([]<class T>(T /*zero*/) {
    return Numbers{[](const void* address) { return static_cast<long double>(load<T>(address)); },
                   [](void* address, long double value) { store(address, static_cast<T>(value)); },
                   static_cast<long double>(std::numeric_limits<T>::lowest()),
                   static_cast<long double>(std::numeric_limits<T>::max())};
});

// The type and the value are integers.
bool holds(par_type type, long double value) {
    return value >= kNumbers[type].lowest && value <= kNumbers[type].highest;
}

bool holds_integers_of(par_type type, par_type other) {
    return holds(type, kNumbers[other].lowest) && holds(type, kNumbers[other].highest);
}

}  // namespace

// Other conversions commute with the built-ins: wrapping with sums, products and bit operations, and rounding
// with min and max.
par_type accumulator_type(int32_t builtin, par_type in, par_type out, const void* given_init) {
    if (builtin == 0 || builtin_needs_integers(builtin) || is_float(out)) return out;
    const bool is_extreme = builtin == PAR_OP_MIN || builtin == PAR_OP_MAX;
    if (is_integer(in) && (!is_extreme || holds_integers_of(out, in))) return out;

    const long double init = given_init != nullptr ? kNumbers[out].load(given_init) : 0;
    if (is_float(in)) {
        // A large init would swallow the elements of an f32 sum.
        const bool is_neutral =
            given_init == nullptr || init == kNumbers[out].load(builtin_identity(builtin, out));
        return is_neutral ? in : par_type{PAR_F64};
    }
    if (holds(in, init)) return in;
    return in != PAR_U64 && holds(PAR_I64, init) ? par_type{PAR_I64} : out;
}

void convert_init(const void* init, par_type out, void* converted, par_type accumulator) {
    if (accumulator == out) std::memcpy(converted, init, size_of(out));
    if (accumulator != out) kNumbers[accumulator].store(converted, kNumbers[out].load(init));
}

ConvertingFold::ConvertingFold(const Fold& whole, const par_array& totals)
    : whole_(whole), into_totals_(whole), columns_{totals}, out_(whole.out.array()) {
    into_totals_.out = columns_[0];
    into_totals_.converts_results = false;
    if (whole.init == nullptr) return;
    convert_init(whole.init, out_.type, init_.data(), totals.type);
    into_totals_.init = init_.data();
}

Map ConvertingFold::into_output() {
    if (whole_.count != nullptr) out_.size = columns_[0].size = std::min(*whole_.count, out_.size);
    Map map{.in = columns_[0], .out = out_};
    if (!whole_.offsets) {
        map.in.map = fit_conversion("", columns_[0].type, out_.type);
        return map;
    }
    columns_[1] = whole_.offsets.array();
    columns_[2] = out_;
    // A scan leaves the elements outside all segments alone, and an empty segment gives the output's
    // identity.
    const char* start =
        "(total, offsets, old, last) => i < i64(offsets[0]) || i >= i64(offsets[last]) ? old : ";
    bound_ = {whole_.offsets.size - 1, PAR_I64};
    if (!whole_.is_scan()) {
        start = "(total, offsets, empty) => offsets[i] == offsets[i + 1] ? empty : ";
        bound_ = {0, out_.type};
        std::memcpy(&bound_.bits, empty_total(whole_.init, whole_.combine.builtin, out_.type),
                    size_of(out_.type));
    }
    map.in = Source(std::span(columns_).first(whole_.is_scan() ? 3 : 2), out_.size);
    map.in.map = fit_own_expression(concat(start, type_name(out_.type), "(total)"), map.in.columns,
                                    {&bound_, 1}, out_.type);
    return map;
}

}  // namespace libpar
