// Searches, merges and top-k of numbers, in the order of std::less or std::greater. par/ordered.h has the
// rules.
#pragma once

#include "par/cpp/detail/arrays.hpp"
#include "par/cpp/detail/standard_operators.hpp"
#include "par/ordered.h"

namespace par {

// out[j] = how many of `sorted` go before needles[j].
template <class Sorted, class Needles, class Out, class Less = std::less<>>
void lower_bound(const policy& where, const Sorted& sorted, const Needles& needles, Out&& out,
                 Less /*order*/ = {}) {
    detail::check(par_lower_bound(where.native(), detail::numbers(sorted),
                                  detail::input_like<Sorted>(needles), detail::positions_output(out),
                                  detail::required_order<Less, detail::ValueOf<Sorted>>()));
}
PAR_DETAIL_OPTIONAL_POLICY(lower_bound)

// out[j] = how many of `sorted` go before needles[j] or equal it.
template <class Sorted, class Needles, class Out, class Less = std::less<>>
void upper_bound(const policy& where, const Sorted& sorted, const Needles& needles, Out&& out,
                 Less /*order*/ = {}) {
    detail::check(par_upper_bound(where.native(), detail::numbers(sorted),
                                  detail::input_like<Sorted>(needles), detail::positions_output(out),
                                  detail::required_order<Less, detail::ValueOf<Sorted>>()));
}
PAR_DETAIL_OPTIONAL_POLICY(upper_bound)

// out[j] = whether `sorted` has needles[j].
template <class Sorted, class Needles, class Out, class Less = std::less<>>
void binary_search(const policy& where, const Sorted& sorted, const Needles& needles, Out&& out,
                   Less /*order*/ = {}) {
    detail::check(par_binary_search(where.native(), detail::numbers(sorted),
                                    detail::input_like<Sorted>(needles), detail::numbers_output(out),
                                    detail::required_order<Less, detail::ValueOf<Sorted>>()));
}
PAR_DETAIL_OPTIONAL_POLICY(binary_search)

template <class A, class B, class Out, class Less = std::less<>>
void merge(const policy& where, const A& a, const B& b, Out&& out, Less /*order*/ = {}) {
    detail::check(par_merge(where.native(), detail::numbers(a), detail::input_like<A>(b),
                            detail::output_like<A>(out), detail::required_order<Less, detail::ValueOf<A>>()));
}
PAR_DETAIL_OPTIONAL_POLICY(merge)

template <class AKeys, class AValues, class BKeys, class BValues, class KeysOut, class ValuesOut,
          class Less = std::less<>>
void merge_by_key(const policy& where, const AKeys& a_keys, const AValues& a_values, const BKeys& b_keys,
                  const BValues& b_values, KeysOut&& keys_out, ValuesOut&& values_out, Less /*order*/ = {}) {
    detail::check(par_merge_by_key(
        where.native(), detail::numbers(a_keys), detail::input(a_values), detail::input_like<AKeys>(b_keys),
        detail::input_like<AValues>(b_values), detail::output_like<AKeys>(keys_out),
        detail::output_like<AValues>(values_out), detail::required_order<Less, detail::ValueOf<AKeys>>()));
}
PAR_DETAIL_OPTIONAL_POLICY(merge_by_key)

// Writes the k greatest keys (with std::less, the least) and their indices, where k is the outputs' size. One
// output may be par::discard.
template <class Keys, class KeysOut, class Indices, class Less = std::greater<>>
void top_k(const policy& where, const Keys& keys, KeysOut&& keys_out, Indices&& positions,
           Less /*order*/ = {}) {
    detail::check(par_top_k(
        where.native(), detail::numbers(keys), detail::optional_output_like<Keys>(keys_out),
        detail::optional_positions_output(positions), detail::required_order<Less, detail::ValueOf<Keys>>()));
}
PAR_DETAIL_OPTIONAL_POLICY(top_k)

}  // namespace par
