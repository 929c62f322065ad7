// The functions that round, with the bounds that docs/operators.md states.
#pragma once

#include <array>
#include <cmath>
#include <string>

namespace tests {

struct MathFunction {
    const char* name;
    int arguments;
    double most_ulps;
    double (*for_f32)(double x, double y);
    long double (*for_f64)(long double x, long double y);

    std::string call(const std::string& x, const std::string& y) const {
        return name + ('(' + x) + (arguments == 2 ? ", " + y : "") + ')';
    }
};

template <class Reference>
constexpr MathFunction math_function(const char* name, int arguments, double most_ulps, Reference reference) {
    return {name, arguments, most_ulps, reference, reference};
}

inline constexpr std::array kMathFunctions{
    math_function("exp", 1, 1, [](auto x, auto) { return std::exp(x); }),
    math_function("exp2", 1, 1.5, [](auto x, auto) { return std::exp2(x); }),
    math_function("expm1", 1, 2.5, [](auto x, auto) { return std::expm1(x); }),
    math_function("log", 1, 1.5, [](auto x, auto) { return std::log(x); }),
    math_function("log2", 1, 2, [](auto x, auto) { return std::log2(x); }),
    math_function("log10", 1, 0.6, [](auto x, auto) { return std::log10(x); }),
    math_function("log1p", 1, 1.5, [](auto x, auto) { return std::log1p(x); }),
    math_function("sin", 1, 2, [](auto x, auto) { return std::sin(x); }),
    math_function("cos", 1, 2, [](auto x, auto) { return std::cos(x); }),
    math_function("tan", 1, 3.5, [](auto x, auto) { return std::tan(x); }),
    math_function("tanh", 1, 3, [](auto x, auto) { return std::tanh(x); }),
    math_function("asin", 1, 2.5, [](auto x, auto) { return std::asin(x); }),
    math_function("acos", 1, 1.5, [](auto x, auto) { return std::acos(x); }),
    math_function("atan", 1, 2, [](auto x, auto) { return std::atan(x); }),
    math_function("erf", 1, 1.5, [](auto x, auto) { return std::erf(x); }),
    math_function("pow", 2, 1.5, [](auto x, auto y) { return std::pow(x, y); }),
    math_function("atan2", 2, 2, [](auto x, auto y) { return std::atan2(x, y); }),
    math_function("hypot", 2, 1.5, [](auto x, auto y) { return std::hypot(x, y); }),
    math_function("fmod", 2, 0, [](auto x, auto y) { return std::fmod(x, y); }),
};

}  // namespace tests
