// Stable stream compaction. Each call returns how many elements it kept. par/select.h has the rules.
#pragma once

#include "par/cpp/detail/arguments.hpp"
#include "par/cpp/detail/map.hpp"
#include "par/select.h"

namespace par {
namespace detail {

template <class In, class... Rest>
size_t select(Call& call, decltype(par_copy_if)* native, In& in, Rest&... rest) {
    const par_array elements = detail::input(in);
    const auto keep = [&](auto& out, auto& test, const auto&... tested) {
        auto&& own = detail::callable(test);
        const par_array kept = detail::output_like<In>(out);
        const size_t size =
            elements.size != PAR_ANY_SIZE ? elements.size : detail::size_of_first(call, tested...);
        const auto map = detail::make_map<bool>(call, domain_of(size, kept), own, tested...);
        return call.count_with(native, elements, map.inputs(), map.input_count(), kept, map.op);
    };
    if constexpr (sizeof...(Rest) == 1) {
        return detail::with_last_first<2>(keep, in, in, rest...);
    } else if constexpr (sizeof...(Rest) == 2) {
        return detail::with_last_first<2>(keep, in, rest...);
    } else {
        return detail::with_last_first<2>(keep, rest...);
    }
}

}  // namespace detail

// copy_if(range, test) works in place.
// copy_if(in, out, test) keeps in[i] if test(in[i]).
// copy_if(in, tested..., out, test) keeps it if test(tested[i]...); those are inputs as in par::transform.
template <class In, class... Rest>
size_t copy_if(const policy& where, In&& in, Rest&&... rest) {
    detail::Call call("par::copy_if", where);
    return detail::select(call, par_copy_if, in, rest...);
}
PAR_DETAIL_OPTIONAL_POLICY(copy_if)

// Takes the arguments of copy_if, and keeps the elements for which the test is false.
template <class In, class... Rest>
size_t remove_if(const policy& where, In&& in, Rest&&... rest) {
    detail::Call call("par::remove_if", where);
    return detail::select(call, par_remove_if, in, rest...);
}
PAR_DETAIL_OPTIONAL_POLICY(remove_if)

// Takes the arguments of copy_if, and writes the rejected elements after the kept ones.
template <class In, class... Rest>
size_t partition(const policy& where, In&& in, Rest&&... rest) {
    detail::Call call("par::partition", where);
    return detail::select(call, par_partition, in, rest...);
}
PAR_DETAIL_OPTIONAL_POLICY(partition)

// Keeps the first of each run of equal numbers.
template <class Keys, class Out>
size_t unique(const policy& where, const Keys& keys, Out&& out) {
    return detail::Call("par::unique", where)
        .count_with(par_unique, detail::numbers(keys), detail::output_like<Keys>(out));
}

template <class Keys>
size_t unique(const policy& where, Keys&& keys) {
    return par::unique(where, keys, keys);
}
PAR_DETAIL_OPTIONAL_POLICY(unique)

// Keeps each such key's value too.
template <class Keys, class Values, class KeysOut, class ValuesOut>
size_t unique_by_key(const policy& where, const Keys& keys, const Values& values, KeysOut&& keys_out,
                     ValuesOut&& values_out) {
    return detail::Call("par::unique_by_key", where)
        .count_with(par_unique_by_key, detail::numbers(keys), detail::input(values),
                    detail::output_like<Keys>(keys_out), detail::output_like<Values>(values_out));
}

template <class Keys, class Values>
size_t unique_by_key(const policy& where, Keys&& keys, Values&& values) {
    return par::unique_by_key(where, keys, values, keys, values);
}
PAR_DETAIL_OPTIONAL_POLICY(unique_by_key)

}  // namespace par
