// Functions for generic lambdas. Each takes traced values, plain numbers or a mix, and means what the
// standard library's function of that name means.
#pragma once

#include <cmath>
#include <cstdlib>

#include "par/cpp/traced.hpp"

namespace par {
namespace detail {

template <class... Operands>
using IfOperands = If<(kIsOperand<Operands> && ...)>;

template <class... Operands>
using Common = std::common_type_t<number_t<Operands>...>;

// The result type of the <cmath> overload that takes these operands.
template <class... Operands>
using Floating = std::conditional_t<(std::is_same_v<number_t<Operands>, float> && ...), float, double>;

template <class T>
using IfInteger = If<kIsInteger<number_t<T>>>;

}  // namespace detail

// Converts like static_cast, which cannot be traced.
template <class To, class From>
auto cast(const From& value) {
    if constexpr (detail::kIsTraced<From>) {
        return detail::convert<number_t<To>>(value);
    } else {
        return static_cast<number_t<To>>(value);
    }
}

// Selects like `condition ? a : b`, but evaluates both a and b.
template <class Condition, class A, class B, detail::IfOperands<Condition, A, B> = 0>
auto where(const Condition& condition, const A& a, const B& b) {
    using Result = detail::Common<A, B>;
    if constexpr (detail::kIsTraced<Condition> || detail::kIsTraced<A> || detail::kIsTraced<B>) {
        return detail::record<Result>(condition, "?", detail::comparable<B>(a), ":",
                                      detail::comparable<A>(b));
    } else {
        return static_cast<bool>(condition) ? static_cast<Result>(a) : static_cast<Result>(b);
    }
}

// Unlike std::min, std::max and std::clamp, these take mixed types.
template <class A, class B, detail::IfOperands<A, B> = 0>
auto min(const A& a, const B& b) {
    const auto x = par::cast<detail::Common<A, B>>(a);
    const auto y = par::cast<detail::Common<A, B>>(b);
    return par::where(y < x, y, x);
}

template <class A, class B, detail::IfOperands<A, B> = 0>
auto max(const A& a, const B& b) {
    const auto x = par::cast<detail::Common<A, B>>(a);
    const auto y = par::cast<detail::Common<A, B>>(b);
    return par::where(x < y, y, x);
}

template <class T, class Low, class High, detail::IfOperands<T, Low, High> = 0>
auto clamp(const T& value, const Low& low, const High& high) {
    return par::min(par::max(par::cast<detail::Common<T, Low, High>>(value), low), high);
}

// Overload resolution prefers these to the standard library's, in code that says `using std::min`.
template <class T>
traced<T> min(const traced<T>& a, const traced<T>& b) {
    return par::where(b < a, b, a);
}

template <class T>
traced<T> max(const traced<T>& a, const traced<T>& b) {
    return par::where(a < b, b, a);
}

template <class T>
traced<T> clamp(const traced<T>& value, const traced<T>& low, const traced<T>& high) {
    return par::min(par::max(value, low), high);
}

#define PAR_DETAIL_UNARY(name, text, Result)                            \
    using std::name;                                                    \
    template <class T, detail::IfTraced<T> = 0>                         \
    auto name(const T& x) {                                             \
        using Number = detail::Result<T>;                               \
        return detail::record<Number>(text, par::cast<Number>(x), ")"); \
    }

PAR_DETAIL_UNARY(abs, "abs(", Promoted)
PAR_DETAIL_UNARY(fabs, "abs(", Floating)
PAR_DETAIL_UNARY(sqrt, "sqrt(", Floating)
PAR_DETAIL_UNARY(floor, "floor(", Floating)
PAR_DETAIL_UNARY(ceil, "ceil(", Floating)
PAR_DETAIL_UNARY(trunc, "trunc(", Floating)
PAR_DETAIL_UNARY(round, "round(", Floating)
PAR_DETAIL_UNARY(exp, "exp(", Floating)
PAR_DETAIL_UNARY(log, "log(", Floating)
PAR_DETAIL_UNARY(log2, "log2(", Floating)
PAR_DETAIL_UNARY(sin, "sin(", Floating)
PAR_DETAIL_UNARY(cos, "cos(", Floating)
PAR_DETAIL_UNARY(tan, "tan(", Floating)
PAR_DETAIL_UNARY(tanh, "tanh(", Floating)
PAR_DETAIL_UNARY(rint, "rint(", Floating)
PAR_DETAIL_UNARY(exp2, "exp2(", Floating)
PAR_DETAIL_UNARY(expm1, "expm1(", Floating)
PAR_DETAIL_UNARY(log10, "log10(", Floating)
PAR_DETAIL_UNARY(log1p, "log1p(", Floating)
PAR_DETAIL_UNARY(asin, "asin(", Floating)
PAR_DETAIL_UNARY(acos, "acos(", Floating)
PAR_DETAIL_UNARY(atan, "atan(", Floating)
PAR_DETAIL_UNARY(erf, "erf(", Floating)
#undef PAR_DETAIL_UNARY

template <class T, detail::If<std::is_unsigned_v<T>> = 0>
auto abs(T x) {
    return +x;
}

#define PAR_DETAIL_BINARY(name)                                                   \
    using std::name;                                                              \
    template <class A, class B, detail::IfTraced<A, B> = 0>                       \
    auto name(const A& a, const B& b) {                                           \
        return detail::record<detail::Floating<A, B>>(#name "(", a, ",", b, ")"); \
    }

PAR_DETAIL_BINARY(pow)
PAR_DETAIL_BINARY(atan2)
PAR_DETAIL_BINARY(hypot)
PAR_DETAIL_BINARY(fmod)
PAR_DETAIL_BINARY(copysign)
#undef PAR_DETAIL_BINARY

using std::fma;
using std::isinf;
using std::isnan;

template <class A, class B, class C, detail::IfTraced<A, B, C> = 0>
auto fma(const A& a, const B& b, const C& c) {
    return detail::record<detail::Floating<A, B, C>>("fma(", a, ",", b, ",", c, ")");
}

template <class T>
traced<bool> isnan(const traced<T>& x) {
    return detail::record<bool>("isnan(", x, ")");
}

template <class T>
traced<bool> isinf(const traced<T>& x) {
    return detail::record<bool>("isinf(", x, ")");
}

// As in <bit>, but for signed integers too.
template <class T, detail::IfInteger<T> = 0>
auto popcount(const T& x) {
    using Bits = std::make_unsigned_t<number_t<T>>;
    if constexpr (detail::kIsTraced<T>) {
        return detail::record<int>("popcount(", detail::kCastTo<Bits>, x, "))");
    } else {
        return __builtin_popcountll(static_cast<Bits>(x));
    }
}

template <class T, detail::IfInteger<T> = 0>
auto countl_zero(const T& x) {
    using Bits = std::make_unsigned_t<number_t<T>>;
    if constexpr (detail::kIsTraced<T>) {
        return detail::record<int>("clz(", detail::kCastTo<Bits>, x, "))");
    } else {
        constexpr int kWidth = std::numeric_limits<Bits>::digits;
        return x == 0 ? kWidth : __builtin_clzll(static_cast<Bits>(x)) - (64 - kWidth);
    }
}

}  // namespace par
