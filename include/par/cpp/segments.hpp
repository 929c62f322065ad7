// Segmented algorithms: segment s is [offsets[s], offsets[s + 1]). par/segments.h has the rules.
#pragma once

#include "par/cpp/detail/fold.hpp"
#include "par/segments.h"

namespace par {

template <class In, class Offsets, class Out, class Init, class Op>
void segmented_reduce(const policy& where, const In& in, const Offsets& offsets, Out&& out, const Init& init,
                      Op op) {
    detail::Call call("par::segmented_reduce", where);
    detail::fold_into<In>(call, out, op, init, par_segmented_reduce, detail::folded_input<Out>(in),
                          detail::positions(offsets));
}

// The last argument is either the initial value of each sum, or an operator.
template <class In, class Offsets, class Out, class Last = detail::NoInit>
void segmented_reduce(const policy& where, const In& in, const Offsets& offsets, Out&& out,
                      Last init_or_op = {}) {
    if constexpr (detail::is_operator<Last, detail::ValueOf<Out>>()) {
        par::segmented_reduce(where, in, offsets, out, detail::NoInit(), std::move(init_or_op));
    } else {
        par::segmented_reduce(where, in, offsets, out, detail::init_or_zero<Out, In>(init_or_op),
                              std::plus<>());
    }
}
PAR_DETAIL_OPTIONAL_POLICY(segmented_reduce)

template <class In, class Offsets, class Out, class Op = std::plus<>, class Init = detail::NoInit>
void segmented_inclusive_scan(const policy& where, const In& in, const Offsets& offsets, Out&& out,
                              Op op = {}, const Init& init = {}) {
    detail::Call call("par::segmented_inclusive_scan", where);
    detail::fold_into<In>(call, out, op, init, par_segmented_inclusive_scan, detail::folded_input<Out>(in),
                          detail::positions(offsets));
}
PAR_DETAIL_OPTIONAL_POLICY(segmented_inclusive_scan)

template <class In, class Offsets, class Out, class Init = detail::NoInit, class Op = std::plus<>>
void segmented_exclusive_scan(const policy& where, const In& in, const Offsets& offsets, Out&& out,
                              const Init& init = {}, Op op = {}) {
    detail::Call call("par::segmented_exclusive_scan", where);
    detail::fold_into<In>(call, out, op, detail::init_or_zero<Out, In>(init), par_segmented_exclusive_scan,
                          detail::folded_input<Out>(in), detail::positions(offsets));
}
PAR_DETAIL_OPTIONAL_POLICY(segmented_exclusive_scan)

template <class Keys, class Offsets, class Less = std::less<>>
void segmented_sort(const policy& where, Keys&& keys, const Offsets& offsets, Less /*order*/ = {}) {
    detail::check(par_segmented_sort(where.native(), detail::sorted_keys(keys), detail::positions(offsets),
                                     detail::required_order<Less, detail::ValueOf<Keys>>()));
}
PAR_DETAIL_OPTIONAL_POLICY(segmented_sort)

template <class Keys, class Values, class Offsets, class Less = std::less<>>
void segmented_sort_by_key(const policy& where, Keys&& keys, Values&& values, const Offsets& offsets,
                           Less /*order*/ = {}) {
    detail::check(par_segmented_sort_by_key(where.native(), detail::sorted_keys(keys), detail::output(values),
                                            detail::positions(offsets),
                                            detail::required_order<Less, detail::ValueOf<Keys>>()));
}
PAR_DETAIL_OPTIONAL_POLICY(segmented_sort_by_key)

// The positions that these four give count from the start of the range.

template <class Keys, class Offsets, class Order, class Less = std::less<>>
void segmented_argsort(const policy& where, const Keys& keys, const Offsets& offsets, Order&& order,
                       Less /*order*/ = {}) {
    detail::check(par_segmented_argsort(where.native(), detail::numbers(keys), detail::positions(offsets),
                                        detail::positions_output(order),
                                        detail::required_order<Less, detail::ValueOf<Keys>>()));
}
PAR_DETAIL_OPTIONAL_POLICY(segmented_argsort)

// As par::top_k, with k results for each segment in turn.
template <class Keys, class Offsets, class KeysOut, class Indices, class Less = std::greater<>>
void segmented_top_k(const policy& where, const Keys& keys, const Offsets& offsets, KeysOut&& keys_out,
                     Indices&& positions, Less /*order*/ = {}) {
    detail::check(par_segmented_top_k(where.native(), detail::numbers(keys), detail::positions(offsets),
                                      detail::optional_output_like<Keys>(keys_out),
                                      detail::optional_positions_output(positions),
                                      detail::required_order<Less, detail::ValueOf<Keys>>()));
}
PAR_DETAIL_OPTIONAL_POLICY(segmented_top_k)

template <class In, class Offsets, class Out>
void segmented_argmin(const policy& where, const In& in, const Offsets& offsets, Out&& out) {
    detail::check(par_segmented_argmin(where.native(), detail::numbers(in), detail::positions(offsets),
                                       detail::positions_output(out)));
}
PAR_DETAIL_OPTIONAL_POLICY(segmented_argmin)

template <class In, class Offsets, class Out>
void segmented_argmax(const policy& where, const In& in, const Offsets& offsets, Out&& out) {
    detail::check(par_segmented_argmax(where.native(), detail::numbers(in), detail::positions(offsets),
                                       detail::positions_output(out)));
}
PAR_DETAIL_OPTIONAL_POLICY(segmented_argmax)

}  // namespace par
