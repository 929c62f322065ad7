// Work on each run of equal neighbouring keys, which are numbers. par/by_key.h has the rules.
#pragma once

#include "par/by_key.h"
#include "par/cpp/detail/fold.hpp"

namespace par {

// Returns the number of runs. `keys_out` may be par::discard.
template <class Keys, class Values, class KeysOut, class Out, class Op = std::plus<>>
size_t reduce_by_key(const policy& where, const Keys& keys, const Values& values, KeysOut&& keys_out,
                     Out&& out, Op op = {}) {
    detail::Call call("par::reduce_by_key", where);
    detail::Fold<detail::TotalOf<Out, Values>, Op> fold(call, op, detail::NoInit());
    detail::require_writable<Out>();
    return call.count_with(par_reduce_by_key, detail::numbers(keys), detail::folded_input<Out>(values),
                           detail::optional_output_like<Keys>(keys_out), detail::column_of(out), fold.op());
}
PAR_DETAIL_OPTIONAL_POLICY(reduce_by_key)

// Returns the number of runs. `keys_out` may be par::discard.
template <class Keys, class KeysOut, class Lengths>
size_t run_length_encode(const policy& where, const Keys& keys, KeysOut&& keys_out, Lengths&& lengths) {
    return detail::Call("par::run_length_encode", where)
        .count_with(par_run_length_encode, detail::numbers(keys),
                    detail::optional_output_like<Keys>(keys_out), detail::positions_output(lengths));
}
PAR_DETAIL_OPTIONAL_POLICY(run_length_encode)

template <class Keys, class Values, class Out, class Op = std::plus<>, class Init = detail::NoInit>
void inclusive_scan_by_key(const policy& where, const Keys& keys, const Values& values, Out&& out, Op op = {},
                           const Init& init = {}) {
    detail::Call call("par::inclusive_scan_by_key", where);
    detail::fold_into<Values>(call, out, op, init, par_inclusive_scan_by_key, detail::numbers(keys),
                              detail::folded_input<Out>(values));
}
PAR_DETAIL_OPTIONAL_POLICY(inclusive_scan_by_key)

template <class Keys, class Values, class Out, class Init = detail::NoInit, class Op = std::plus<>>
void exclusive_scan_by_key(const policy& where, const Keys& keys, const Values& values, Out&& out,
                           const Init& init = {}, Op op = {}) {
    detail::Call call("par::exclusive_scan_by_key", where);
    detail::fold_into<Values>(call, out, op, detail::init_or_zero<Out, Values>(init),
                              par_exclusive_scan_by_key, detail::numbers(keys),
                              detail::folded_input<Out>(values));
}
PAR_DETAIL_OPTIONAL_POLICY(exclusive_scan_by_key)

}  // namespace par
