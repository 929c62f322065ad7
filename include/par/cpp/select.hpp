// Stable stream compaction. Each call returns how many elements it kept. par/select.h has the rules.
#pragma once

#include "par/cpp/detail/arguments.hpp"
#include "par/cpp/detail/map.hpp"
#include "par/select.h"

namespace par {
namespace detail {

template <class In, class... Rest>
size_t select(Call& call, decltype(par_copy_if)* native, const In& in, Rest&... rest) {
    const par_array elements = detail::input(in);
    const auto keep = [&](auto& out, auto& test, const auto&... tested) {
        auto&& own = detail::callable(test);
        const par_array kept = detail::output_like<In>(out);
        const auto map = detail::make_map<bool>(call, {elements.size, kept}, own, tested...);
        size_t count = 0;
        call.finish(
            native(call.context, elements, map.arrays.list.data(), map.arrays.count, kept, map.op, &count));
        return count;
    };
    if constexpr (sizeof...(Rest) == 2) {
        return detail::with_last_first<2>(keep, in, rest...);
    } else {
        return detail::with_last_first<2>(keep, rest...);
    }
}

}  // namespace detail

// copy_if(in, out, test) keeps in[i] if test(in[i]).
// copy_if(in, tested..., out, test) keeps it if test(tested[i]...); those are inputs as in par::transform.
template <class In, class... Rest>
size_t copy_if(const policy& where, const In& in, Rest&&... rest) {
    detail::Call call("par::copy_if", where);
    return detail::select(call, par_copy_if, in, rest...);
}
PAR_DETAIL_OPTIONAL_POLICY(copy_if)

// Takes the arguments of copy_if, and writes the rejected elements after the kept ones.
template <class In, class... Rest>
size_t partition(const policy& where, const In& in, Rest&&... rest) {
    detail::Call call("par::partition", where);
    return detail::select(call, par_partition, in, rest...);
}
PAR_DETAIL_OPTIONAL_POLICY(partition)

// Keeps the first of each run of equal numbers.
template <class Keys, class Out>
size_t unique(const policy& where, const Keys& keys, Out&& out) {
    size_t count = 0;
    detail::check(par_unique(where.native(), detail::numbers(keys), detail::output_like<Keys>(out), &count));
    return count;
}
PAR_DETAIL_OPTIONAL_POLICY(unique)

}  // namespace par
