// Splits a variadic call's arguments into its inputs and the trailing output and functions.
#pragma once

#include <tuple>

#include "par/cpp/inputs.hpp"

namespace par::detail {

// A range becomes a read-only view; par::indices, par::indexed and lazy views pass through.
template <class Range, If<!kIsLazy<Range>> = 0>
view<const ValueOf<const Range>> as_input(const Range& range) {
    return view<const ValueOf<const Range>>(detail::array_of(range));
}
inline indices as_input(const indices& input) { return input; }
template <class... Columns>
lazy<Columns...> as_input(const lazy<Columns...>& input) {
    return input;
}
template <class T>
indexed<T> as_input(const indexed<T>& input) {
    return input;
}

template <class Work, class Tuple, size_t... kInputs, size_t... kLast>
auto rotate_by_index(const Work& work, const Tuple& arguments, std::index_sequence<kInputs...> /*inputs*/,
                     std::index_sequence<kLast...> /*last*/) {
    return work(std::get<sizeof...(kInputs) + kLast>(arguments)...,
                detail::as_input(std::get<kInputs>(arguments))...);
}

// Calls work(last..., inputs...), since a parameter pack can be deduced only at the end.
template <size_t kLastCount, class Work, class... Arguments>
auto with_last_first(const Work& work, Arguments&... arguments) {
    constexpr bool kHasEnough = sizeof...(Arguments) >= kLastCount;
    static_assert(kHasEnough, "libpar: this call has too few arguments; docs/cpp.md lists them");
    if constexpr (kHasEnough) {
        return detail::rotate_by_index(work, std::tie(arguments...),
                                       std::make_index_sequence<sizeof...(Arguments) - kLastCount>(),
                                       std::make_index_sequence<kLastCount>());
    }
}

// A const function object is copied, so that a mutable operator() can be called.
template <class F>
decltype(auto) callable(F& function) {
    if constexpr (std::is_const_v<F> || std::is_function_v<F>) {
        return std::decay_t<F>(function);
    } else {
        return (function);
    }
}

}  // namespace par::detail
