// Questions about all the elements. Those with a test take (inputs..., test), as par::count_if does.
#pragma once

#include "par/cpp/detail/arguments.hpp"
#include "par/cpp/detail/map.hpp"
#include "par/find.h"

namespace par {
namespace detail {

template <class Answer, class Native, class... Arguments>
Answer ask(const char* name, const policy& where, Native native, Arguments&... arguments) {
    Call call(name, where);
    const auto work = [&](auto& test, const auto&... inputs) {
        auto&& own = detail::callable(test);
        const size_t size = detail::size_of_first(call, inputs...);
        const auto map = detail::make_map<bool>(call, {size}, own, inputs...);
        par_view tests = zip_of(map.inputs(), map.input_count());
        tests.size = size;
        tests.map = map.op;
        Answer answer = 0;
        call.finish(native(call.context, view_array(tests, tests.size), nullptr, &answer));
        return answer;
    };
    return detail::with_last_first<1>(work, arguments...);
}

}  // namespace detail

// Returns the first index for which the test is true, or else the size.
template <class... Arguments>
size_t find_if(const policy& where, Arguments&&... arguments) {
    return detail::ask<size_t>("par::find_if", where, par_find_if, arguments...);
}
PAR_DETAIL_OPTIONAL_POLICY(find_if)

template <class... Arguments>
bool any_of(const policy& where, Arguments&&... arguments) {
    return detail::ask<int32_t>("par::any_of", where, par_any_of, arguments...) != 0;
}
PAR_DETAIL_OPTIONAL_POLICY(any_of)

template <class... Arguments>
bool all_of(const policy& where, Arguments&&... arguments) {
    return detail::ask<int32_t>("par::all_of", where, par_all_of, arguments...) != 0;
}
PAR_DETAIL_OPTIONAL_POLICY(all_of)

template <class Keys, class Less = std::less<>>
bool is_sorted(const policy& where, const Keys& keys, Less /*order*/ = {}) {
    int32_t answer = 0;
    detail::check(par_is_sorted(where.native(), detail::numbers(keys),
                                detail::required_order<Less, detail::ValueOf<Keys>>(), &answer));
    return answer != 0;
}
PAR_DETAIL_OPTIONAL_POLICY(is_sorted)

}  // namespace par
