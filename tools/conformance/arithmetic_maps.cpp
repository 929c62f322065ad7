#include <cmath>
#include <limits>

#include "conformance/combines.h"
#include "conformance/maps.h"

namespace conformance {
namespace {

using Columns = std::vector<Column>;

// Wide enough that no operation on the language's integers overflows.
__extension__ using Wide = __int128;

// No bound that docs/operators.md states for a function is above this.
constexpr long double kMostUlps = 4;

Map conversion(par_type from, par_type to, Pattern pattern) {
    return {"(x) => x", parse("(x) => x"), {{from, pattern}}, to, [](const Columns& in, size_t /*size*/) {
                return in[0];
            }};
}

Map builtin_map(int32_t which, par_type from, par_type to) {
    const Combine combine = builtin_combine(which, to);
    const auto reference = [=](const Columns& in, size_t size) {
        Column results = converted(in[0], to);
        const Column right = converted(in[1], to);
        for (size_t j = 0; j < size; ++j) combine.fold(results.at(j), right.at(j));
        return results;
    };
    return {combine.name,
            combine.op,
            {{from, Pattern::kRareEdgeValues}, {to, Pattern::kEdgeValues}},
            to,
            reference};
}

struct IntegerOperation {
    const char* text;
    Wide (*result)(Wide x, Wide y, int bits);
};

Wide count_bits(Wide x, int bits) { return bits == 0 ? 0 : (x & 1) + count_bits(x >> 1, bits - 1); }
Wide leading_zeros(Wide x, int bits) {
    return bits == 0 || (x >> (bits - 1) & 1) != 0 ? 0 : 1 + leading_zeros(x, bits - 1);
}

// What C leaves undefined. Random expressions check the rest against a C compiler.
constexpr auto kIntegerOperations = std::to_array<IntegerOperation>({
    {"x / y", [](Wide x, Wide y, int) { return y == 0 ? 0 : x / y; }},
    {"x % y", [](Wide x, Wide y, int) { return y == 0 ? 0 : x % y; }},
    {"x - y", [](Wide x, Wide y, int) { return x - y; }},
    {"-x", [](Wide x, Wide, int) { return -x; }},
    {"abs(x)", [](Wide x, Wide, int) { return x < 0 ? -x : x; }},
    {"x << y", [](Wide x, Wide y, int bits) { return x * (Wide{1} << (y & (std::max(bits, 32) - 1))); }},
    {"x >> y", [](Wide x, Wide y, int bits) { return x >> (y & (std::max(bits, 32) - 1)); }},
    {"popcount(x)", [](Wide x, Wide, int bits) { return count_bits(x, bits); }},
    {"clz(x)", [](Wide x, Wide, int bits) { return leading_zeros(x, bits); }},
});

Map integer_operation(const IntegerOperation& operation, par_type type, Pattern pattern) {
    const std::string text = std::string("(x, y) => ") + operation.text;
    const auto reference = [=](const Columns& in, size_t size) {
        const auto value = [&](const Column& column, size_t j) {
            return with_type(type, [&]<class T>(T) { return static_cast<Wide>(+column.get<T>(j)); });
        };
        const auto bits = static_cast<int>(8 * par_type_size(type));
        return tabulate(size, [&](size_t j) {
            return static_cast<uint64_t>(operation.result(value(in[0], j), value(in[1], j), bits));
        });
    };
    return {text, parse(text), {{type, pattern}, {type, pattern}}, type, reference};
}

struct FloatFunction {
    const char* text;
    long double (*result)(long double x, long double y);
    bool is_exact;
};

constexpr auto kFloatFunctions = std::to_array<FloatFunction>({
    {"abs(x)", [](long double x, long double) { return std::fabs(x); }, true},
    {"floor(x)", [](long double x, long double) { return std::floor(x); }, true},
    {"ceil(x)", [](long double x, long double) { return std::ceil(x); }, true},
    {"trunc(x)", [](long double x, long double) { return std::trunc(x); }, true},
    {"round(x)", [](long double x, long double) { return std::round(x); }, true},
    {"isnan(x)", [](long double x, long double) { return std::isnan(x) ? 1.0L : 0.0L; }, true},
    {"rint(x)", [](long double x, long double) { return std::rint(x); }, true},
    {"isinf(x)", [](long double x, long double) { return std::isinf(x) ? 1.0L : 0.0L; }, true},
    {"copysign(x, y)", [](long double x, long double y) { return std::copysign(x, y); }, true},
    {"fmod(x, y)", [](long double x, long double y) { return std::fmod(x, y); }, true},
    {"exp(x)", [](long double x, long double) { return std::exp(x); }, false},
    {"log(x)", [](long double x, long double) { return std::log(x); }, false},
    {"log2(x)", [](long double x, long double) { return std::log2(x); }, false},
    {"sin(x)", [](long double x, long double) { return std::sin(x); }, false},
    {"cos(x)", [](long double x, long double) { return std::cos(x); }, false},
    {"tan(x)", [](long double x, long double) { return std::tan(x); }, false},
    {"tanh(x)", [](long double x, long double) { return std::tanh(x); }, false},
    {"exp2(x)", [](long double x, long double) { return std::exp2(x); }, false},
    {"expm1(x)", [](long double x, long double) { return std::expm1(x); }, false},
    {"log10(x)", [](long double x, long double) { return std::log10(x); }, false},
    {"log1p(x)", [](long double x, long double) { return std::log1p(x); }, false},
    {"asin(x)", [](long double x, long double) { return std::asin(x); }, false},
    {"acos(x)", [](long double x, long double) { return std::acos(x); }, false},
    {"atan(x)", [](long double x, long double) { return std::atan(x); }, false},
    {"erf(x)", [](long double x, long double) { return std::erf(x); }, false},
    {"hypot(x, y)", [](long double x, long double y) { return std::hypot(x, y); }, false},
    {"pow(x, y)", [](long double x, long double y) { return std::pow(x, y); }, false},
    {"atan2(x, y)", [](long double x, long double y) { return std::atan2(x, y); }, false},
});

template <class T>
bool within_bound(par_type type, const std::byte* actual_bytes, const std::byte* expected_bytes) {
    T actual;
    T expected;
    std::memcpy(&actual, actual_bytes, sizeof actual);
    std::memcpy(&expected, expected_bytes, sizeof expected);
    if (!std::isfinite(expected)) return same_number(type, actual_bytes, expected_bytes);
    const long double ulp = std::fabs(expected) - std::nextafter(std::fabs(expected), T{-1});
    return std::fabs(static_cast<long double>(actual) - expected) <= kMostUlps * ulp;
}

template <class T>
Map float_function(const FloatFunction& function, Pattern pattern) {
    const std::string text = std::string("(x, y) => ") + function.text;
    const auto reference = [=](const Columns& in, size_t size) {
        return tabulate(size, [&](size_t j) {
            return static_cast<T>(function.result(in[0].get<T>(j), in[1].get<T>(j)));
        });
    };
    return {text,         parse(text), {{type_of<T>(), pattern}, {type_of<T>(), Pattern::kSmallIntegers}},
            type_of<T>(), reference,   function.is_exact ? same_number : within_bound<T>};
}

// One rounding each, and a * b + c has two.
template <class T>
void add_rounded_operations(std::vector<Map>& maps, Pattern pattern) {
    const auto add = [&](const std::string& body, T (*result)(T x, T y)) {
        const MapInput input{type_of<T>(), pattern};
        maps.push_back({"(x, y) => " + body,
                        parse("(x, y) => " + body),
                        {input, input},
                        input.type,
                        [=](const Columns& in, size_t size) {
                            return tabulate(
                                size, [&](size_t j) { return result(in[0].get<T>(j), in[1].get<T>(j)); });
                        }});
    };
    add("x / y", [](T x, T y) { return x / y; });
    add("sqrt(x)", [](T x, T /*y*/) { return std::sqrt(x); });
    add("x * y + x", [](T x, T y) { return x * y + x; });
    add("fma(x, y, x)", [](T x, T y) { return std::fma(x, y, x); });
}

}  // namespace

std::vector<Map> arithmetic_maps() {
    std::vector<Map> maps;
    for (const par_type type : kNumberTypes) {
        for (const Pattern pattern : {Pattern::kEdgeValues, Pattern::kPowersOfTwo, Pattern::kNormal}) {
            for (const par_type to : kNumberTypes) maps.push_back(conversion(type, to, pattern));
            if (is_float(type)) continue;
            for (const IntegerOperation& operation : kIntegerOperations)
                maps.push_back(integer_operation(operation, type, pattern));
        }
        for (int32_t which = PAR_OP_SUM; which <= (is_float(type) ? PAR_OP_MAX : PAR_OP_BIT_XOR); ++which) {
            maps.insert(maps.end(), {builtin_map(which, type, type), builtin_map(which, PAR_F64, type)});
        }
    }
    for (const Pattern pattern : {Pattern::kEdgeValues, Pattern::kRandomBits, Pattern::kNormal}) {
        for (const FloatFunction& function : kFloatFunctions) {
            maps.insert(maps.end(), {float_function<float>(function, pattern),
                                     float_function<double>(function, pattern)});
        }
        add_rounded_operations<float>(maps, pattern);
        add_rounded_operations<double>(maps, pattern);
    }
    return maps;
}

}  // namespace conformance
