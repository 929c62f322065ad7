// Operators that C++ lacks, and expressions given as text.
#pragma once

#include <array>

#include "par/cpp/math.hpp"

namespace par {
namespace detail {

template <bool kIsMaximum>
struct Extreme {
    template <class A, class B>
    auto operator()(const A& a, const B& b) const {
        using Result = Common<A, B>;
        if constexpr (kIsTraced<A> || kIsTraced<B>) {
            return record<Result>(kIsMaximum ? "max(" : "min(", detail::comparable<B>(a), ",",
                                  detail::comparable<A>(b), ")");
        } else {
            const auto x = static_cast<Result>(a);
            const auto y = static_cast<Result>(b);
            if constexpr (std::is_floating_point_v<Result>) {
                if (std::isnan(y) || (x == y && std::signbit(x) == kIsMaximum)) return y;
            }
            return (kIsMaximum ? x < y : y < x) ? y : x;
        }
    }
};

template <class Op>
struct AssumedAssociative {
    template <class A, class B>
    auto operator()(A&& a, B&& b) const
        -> decltype(std::declval<const Op&>()(std::forward<A>(a), std::forward<B>(b))) {
        return op(std::forward<A>(a), std::forward<B>(b));
    }

    Op op;
};

template <class Op>
inline constexpr bool kIsAssumedAssociative = false;
template <class Op>
inline constexpr bool kIsAssumedAssociative<AssumedAssociative<Op>> = true;

}  // namespace detail

// PAR_MIN and PAR_MAX: a NaN beats any number, and -0 is below +0. Other types are compared with <.
struct minimum : detail::Extreme<false> {};
struct maximum : detail::Extreme<true> {};

// An operator in the language of docs/operators.md, for text that is not known when the program is compiled.
class expression {
public:
    explicit expression(const std::string& text) : op_(detail::make_operator(par_op_parse, text.c_str())) {}

    // Moving copies, so that no expression is ever empty.
    expression(const expression&) = default;
    expression& operator=(const expression&) = default;

    // Returns a copy whose last free parameters are bound to these values.
    template <class... Values>
    [[nodiscard]] expression bind(const Values&... values) const {
        static_assert((detail::kIsNumber<Values> && ...),
                      "libpar: only numbers can be bound to an expression");
        const std::array<par_array, sizeof...(Values)> arrays = {detail::array_of_one(values)...};
        return expression(detail::make_operator(par_op_bind, native(), arrays.data(), arrays.size()));
    }

    const par_op* native() const noexcept { return op_.get(); }

private:
    friend expression assume_associative(const expression& op);

    explicit expression(detail::Operator op) : op_(std::move(op)) {}

    std::shared_ptr<const par_op> op_;
};

// A scan or reduce refuses an expression or a generic lambda that is clearly not associative on small
// numbers. These vouch for one that is associative on the program's own values.
inline expression assume_associative(const expression& op) {
    return expression(detail::make_operator(par_op_assume_associative, op.native()));
}

template <class Op>
detail::AssumedAssociative<Op> assume_associative(Op op) {
    return {std::move(op)};
}

}  // namespace par
