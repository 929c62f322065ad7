// par::traced<T> is the type of a generic lambda's arguments while it is traced. The expression language has
// C's arithmetic conversions, so nearly every operator is recorded unchanged.
#pragma once

#include <limits>
#include <utility>

#include "par/cpp/detail/trace.hpp"

// A use of such a function is an error with this message, but only a failure in overload resolution. g++
// would pass over `unavailable` there, and quotes the line of a function that is deleted.
#ifdef __clang__
#define PAR_DETAIL_REFUSED(message) __attribute__((unavailable(message)))
#else
#define PAR_DETAIL_REFUSED(message) = delete
#endif

namespace par {

template <class T>
class [[gnu::abi_tag("kernel")]] traced;
template <class T>
class [[gnu::abi_tag("kernel")]] compared;
template <class T>
class place;

namespace detail {

template <class T>
inline constexpr bool kIsTraced = false;
template <class T>
inline constexpr bool kIsTraced<traced<T>> = true;
template <class T>
inline constexpr bool kIsTraced<compared<T>> = true;
template <class T>
inline constexpr bool kIsTraced<place<T>> = true;

template <class T>
inline constexpr bool kIsCompared = false;
template <class T>
inline constexpr bool kIsCompared<compared<T>> = true;

template <class T>
inline constexpr bool kIsUnscopedEnum = std::conjunction_v<std::is_enum<T>, std::is_convertible<T, int>>;

template <class T>
inline constexpr bool kIsOperand = kIsTraced<T> || std::is_arithmetic_v<T> || kIsUnscopedEnum<T>;

template <class... Operands>
using IfTraced = If<(kIsTraced<Operands> || ...) && (kIsOperand<Operands> && ...)>;

template <class... Operands>
using IfOnlyTraced =
    If<(kIsTraced<Operands> || ...) && (kIsOperand<Operands> && ...) && !(kIsCompared<Operands> || ...)>;

template <class T, class = void>
struct NumberOf {
    using Type = T;
};
template <class T>
struct NumberOf<traced<T>> {
    using Type = T;
};
template <class T>
struct NumberOf<place<T>> {
    using Type = T;
};
template <class T>
struct NumberOf<compared<T>> {
    using Type = T;
};
template <class T>
struct NumberOf<T, std::enable_if_t<kIsUnscopedEnum<T>>> {
    using Type = decltype(+T());
};

}  // namespace detail

// par::number_t<decltype(x)> is T both for a traced<T> and for a plain T.
template <class T>
using number_t = typename detail::NumberOf<detail::Bare<T>>::Type;

namespace detail {

struct TracedAccess {
    template <class T>
    static Symbol symbol_of(const T& value) {
        return value.symbol_;
    }
};

inline const char* part_of(const char* text) { return text; }
inline Symbol part_of(Symbol symbol) { return symbol; }
inline Element part_of(const Element& element) { return element; }

template <class T, If<kIsOperand<T>> = 0>
Symbol part_of(const T& operand) {
    if constexpr (kIsTraced<T>) {
        return TracedAccess::symbol_of(operand);
    } else {
        static_assert(kIsNumber<number_t<T>>,
                      "libpar: a traced lambda cannot use long double or __int128; write par::sqrt for "
                      "std::sqrt, and so on");
        return Trace::current().add_value(static_cast<number_t<T>>(operand));
    }
}

// A value that comes from a comparison's argument stays a par::compared.
template <class Result, class... Parts>
auto made_of(Symbol symbol, [[maybe_unused]] const Parts&... parts) {
    if constexpr ((kIsCompared<Parts> || ...)) {
        return compared<Result>(symbol, parts...);
    } else {
        return traced<Result>(symbol);
    }
}

template <class Result, class... Parts>
[[gnu::abi_tag("kernel")]] auto record(const Parts&... parts) {
    return detail::made_of<Result>(Trace::current().add_step(detail::part_of(parts)...), parts...);
}

inline constexpr const char* kCasts[] = {"i8(",  "u8(",  "i16(", "u16(", "i32(",
                                         "u32(", "i64(", "u64(", "f32(", "f64("};
template <class To>
inline constexpr const char* kCastTo = kCasts[type_of<To>() - PAR_I8];

template <class To, class From>
[[gnu::abi_tag("kernel")]] auto convert(const From& value) {
    static_assert(kIsNumber<To>, "libpar: a traced value can only become an integer, float, double or bool");
    if constexpr (std::is_same_v<To, number_t<From>> || !kIsNumber<To>) {
        return detail::made_of<To>(detail::part_of(value), value);
    } else if constexpr (std::is_same_v<From, long double>) {
        // This is what a refused std::sqrt(x) gives, which would else be a second error.
        return detail::convert<To>(static_cast<To>(value));
    } else if constexpr (std::is_same_v<To, bool>) {
        return record<bool>(value, "!=0");
    } else {
        return record<To>(kCastTo<To>, value, ")");
    }
}

// Only widening conversions are implicit, or `flag ? x : 0.5` could truncate the 0.5 to an integer.
template <class To, class From, class = void>
inline constexpr bool kWidensTo = false;
template <class To, class From>
inline constexpr bool kWidensTo<To, From, std::enable_if_t<kIsOperand<From>>> =
    std::is_same_v<std::common_type_t<To, number_t<From>>, To>;

// Only a size_t is offered as an index, and only where `flag ? x : size_t{0}` would not become ambiguous.
template <class T, class To>
inline constexpr bool kIsPlainIndex =
    std::is_integral_v<T> && std::is_same_v<To, size_t> && !kWidensTo<T, To>;

// These aliases give the operators' result types.
template <class A>
using Promoted = decltype(+number_t<A>());

template <class A, class B>
using Arithmetic = std::common_type_t<Promoted<A>, Promoted<B>>;

template <class A, class B>
using Shifted = Promoted<A>;

template <class A, class B>
using Logical = bool;

// An expression compares or selects a signed and an unsigned integer by value, where C++ converts the signed
// one.
template <class Other, class T>
auto comparable(const T& value) {
    if constexpr (std::is_unsigned_v<Arithmetic<T, Other>> && std::is_signed_v<number_t<T>>) {
        return detail::convert<Arithmetic<T, Other>>(value);
    } else {
        return value;
    }
}

template <class... Operands>
void any_numbers() {}

// Both sides of && and || are computed, so `p == nullptr || x < *p` would read through a null pointer.
template <class Left, class Right>
void traced_first() {
    static_assert(
        kIsTraced<Left>,
        "libpar: && and || cannot skip a traced operand; test a plain value with if, or put it second");
}

template <class Variable>
void never_plain() {
    static_assert(kNever<Variable>,
                  "libpar: a plain variable cannot take a traced value. Declare it as par::traced<float> s = "
                  "0, or for a sum over all elements, return the value and reduce it");
}

template <class Value>
void never_temporary() {
    static_assert(
        kNever<Value>,
        "libpar: this would assign to a temporary; to store in a par::forall, capture par::writable");
}

template <class... Operands>
void only_integers() {
    static_assert((std::is_integral_v<number_t<Operands>> && ...),
                  "libpar: %, ~, &, |, ^ and the shifts need integers");
}

}  // namespace detail

template <class T>
class [[gnu::abi_tag("kernel")]] traced {
public:
    traced() : traced(T()) {}
    explicit traced(detail::Symbol symbol) noexcept : symbol_(symbol) {}

    template <class From, detail::If<detail::kWidensTo<T, From>> = 0>
    traced(const From& value) : traced(detail::convert<T>(value)) {}

    template <class From, detail::If<detail::kIsOperand<From> && !detail::kWidensTo<T, From>> = 0>
    explicit traced(const From& value) : traced(detail::convert<T>(value)) {}

    traced(const traced&) = default;
    ~traced() = default;

    // Inside par::when, an assignment holds only where the condition does.
    traced& operator=(const traced& value) & {  // NOLINT(bugprone-unhandled-self-assignment,cert-oop54-cpp)
        symbol_ = detail::Trace::assigned(value.symbol_, symbol_);
        return *this;
    }
    template <class From, detail::If<detail::kIsOperand<From>> = 0>
    traced& operator=(const From& value) & {
        symbol_ = detail::Trace::assigned(detail::convert<T>(value).symbol_, symbol_);
        return *this;
    }
    template <class From>
    traced& operator=(const From& /*value*/) && {
        detail::never_temporary<From>();
        return *this;
    }

    traced& operator++() & { return *this = *this + 1; }
    traced& operator--() & { return *this = *this - 1; }
    traced operator++(int) & { return std::exchange(*this, *this + 1); }
    traced operator--(int) & { return std::exchange(*this, *this - 1); }

    void* operator&() const {
        static_assert(detail::kNever<T>, "libpar: a traced value has no address, and no bytes to copy");
        return nullptr;
    }

    explicit operator bool() const {
        static_assert(detail::kNever<T>,
                      "libpar: if, ?: and loops cannot test a traced value. Use par::where, par::when, "
                      "par::loop, par::min or "
                      "par::max, or give the lambda's parameters concrete types to run it on the host");
        return false;
    }

    // Each of these makes one overload of a plain function viable, in place of a list of all that are not. A
    // concrete lambda is still not callable with traced values.
    template <class To, detail::If<std::is_same_v<To, long double>> = 0>
    operator To() const PAR_DETAIL_REFUSED("libpar: write par::sqrt(x) for std::sqrt(x), and so on");
    template <class To, detail::If<detail::kIsPlainIndex<T, To>> = 0>
    operator To() const PAR_DETAIL_REFUSED("libpar: capture t = par::indexed(t) to read t[i]");

    template <class To, detail::If<std::is_arithmetic_v<To> && !detail::kIsOneOf<To, bool, long double> &&
                                   !detail::kIsPlainIndex<T, To>> = 0>
    explicit operator To() const {
        static_assert(detail::kNever<To>, "libpar: convert a traced value with par::cast<T>(x)");
        return {};
    }

private:
    friend struct detail::TracedAccess;

    detail::Symbol symbol_;
};

// NOLINTBEGIN(bugprone-macro-parentheses)
#define PAR_DETAIL_BINARY(op, Result, takes, Condition)         \
    template <class A, class B, detail::Condition<A, B> = 0>    \
    auto operator op(const A& a, const B& b) {                  \
        detail::takes<A, B>();                                  \
        return detail::record<detail::Result<A, B>>(a, #op, b); \
    }

#define PAR_DETAIL_COMPARISON(op)                                                             \
    template <class A, class B, detail::IfOnlyTraced<A, B> = 0>                               \
    auto operator op(const A& a, const B& b) {                                                \
        detail::any_numbers<A, B>();                                                          \
        return detail::record<bool>(detail::comparable<B>(a), #op, detail::comparable<A>(b)); \
    }

#define PAR_DETAIL_ASSIGNING(op, Result, takes)                                                           \
    PAR_DETAIL_BINARY(op, Result, takes, IfTraced)                                                        \
    template <class A, class B, detail::If<detail::kIsTraced<A> && detail::kIsOperand<B>> = 0>            \
    A& operator op##=(A& a, const B& b) {                                                                 \
        return a = a op b;                                                                                \
    }                                                                                                     \
    template <class A, class B,                                                                           \
              detail::If<std::is_arithmetic_v<A> && detail::kIsTraced<B> && !detail::kIsCompared<B>> = 0> \
    A& operator op##=(A& a, const B& /*b*/) {                                                             \
        detail::never_plain<A>();                                                                         \
        return a;                                                                                         \
    }                                                                                                     \
    template <class T, class B>                                                                           \
    void operator op##=(traced<T>&& /*a*/, const B& /*b*/) {                                              \
        detail::never_temporary<B>();                                                                     \
    }
// NOLINTEND(bugprone-macro-parentheses)

PAR_DETAIL_ASSIGNING(+, Arithmetic, any_numbers)
PAR_DETAIL_ASSIGNING(-, Arithmetic, any_numbers)
PAR_DETAIL_ASSIGNING(*, Arithmetic, any_numbers)
PAR_DETAIL_ASSIGNING(/, Arithmetic, any_numbers)
PAR_DETAIL_ASSIGNING(%, Arithmetic, only_integers)
PAR_DETAIL_ASSIGNING(&, Arithmetic, only_integers)
PAR_DETAIL_ASSIGNING(|, Arithmetic, only_integers)
PAR_DETAIL_ASSIGNING(^, Arithmetic, only_integers)
PAR_DETAIL_ASSIGNING(<<, Shifted, only_integers)
PAR_DETAIL_ASSIGNING(>>, Shifted, only_integers)
PAR_DETAIL_COMPARISON(<)
PAR_DETAIL_COMPARISON(<=)
PAR_DETAIL_COMPARISON(>)
PAR_DETAIL_COMPARISON(>=)
PAR_DETAIL_COMPARISON(==)
PAR_DETAIL_COMPARISON(!=)
PAR_DETAIL_BINARY(&&, Logical, traced_first, IfOnlyTraced)
PAR_DETAIL_BINARY(||, Logical, traced_first, IfOnlyTraced)

#undef PAR_DETAIL_ASSIGNING
#undef PAR_DETAIL_BINARY
#undef PAR_DETAIL_COMPARISON
#undef PAR_DETAIL_REFUSED

template <class T, detail::IfTraced<T> = 0>
auto operator+(const T& a) {
    return detail::record<detail::Promoted<T>>("+", a);
}

template <class T, detail::IfTraced<T> = 0>
auto operator-(const T& a) {
    return detail::record<detail::Promoted<T>>("-", a);
}

template <class T, detail::IfTraced<T> = 0>
auto operator~(const T& a) {
    detail::only_integers<T>();
    return detail::record<detail::Promoted<T>>("~", a);
}

template <class T>
traced<bool> operator!(const traced<T>& a) {
    return detail::record<bool>("!", a);
}

}  // namespace par

// Without this, std::numeric_limits<decltype(x)>::max() would quietly be 0.
template <class T>
struct std::numeric_limits<par::traced<T>> : std::numeric_limits<T> {};
