// Stands in for <functional>, which would add a sixth to the compile time of a typical file.
#pragma once

#include <tuple>
#include <type_traits>
#include <utility>

#if defined(__GLIBCXX__) && __cplusplus == 201703L && __has_include(<bits/stl_function.h>)
#include <bits/stl_function.h>
#else
#include <functional>
#endif

namespace par::detail {

template <class F, class... Arguments>
decltype(auto) invoke(F& function, Arguments&&... arguments) {
    if constexpr (std::is_member_pointer_v<F>) {
        return std::apply(function, std::forward_as_tuple(std::forward<Arguments>(arguments)...));
    } else {
        return function(std::forward<Arguments>(arguments)...);
    }
}

}  // namespace par::detail
