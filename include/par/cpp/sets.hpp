// Operations on sorted keys. Each returns how many it wrote. par/sets.h has the rules.
#pragma once

#include "par/cpp/detail/arrays.hpp"
#include "par/cpp/detail/call.hpp"
#include "par/cpp/detail/standard_operators.hpp"
#include "par/sets.h"

namespace par {
namespace detail {

template <class Less, class A, class B, class Out>
size_t set_operation(const Call& call, decltype(par_set_union)* native, const A& a, const B& b, Out& out) {
    return call.count_with(native, detail::numbers(a), detail::input_like<A>(b), detail::output_like<A>(out),
                           required_order<Less, ValueOf<A>>());
}

}  // namespace detail

template <class A, class B, class Out, class Less = std::less<>>
size_t set_union(const policy& where, const A& a, const B& b, Out&& out, Less /*order*/ = {}) {
    return detail::set_operation<Less>({"par::set_union", where}, par_set_union, a, b, out);
}
PAR_DETAIL_OPTIONAL_POLICY(set_union)

template <class A, class B, class Out, class Less = std::less<>>
size_t set_intersection(const policy& where, const A& a, const B& b, Out&& out, Less /*order*/ = {}) {
    return detail::set_operation<Less>({"par::set_intersection", where}, par_set_intersection, a, b, out);
}
PAR_DETAIL_OPTIONAL_POLICY(set_intersection)

template <class A, class B, class Out, class Less = std::less<>>
size_t set_difference(const policy& where, const A& a, const B& b, Out&& out, Less /*order*/ = {}) {
    return detail::set_operation<Less>({"par::set_difference", where}, par_set_difference, a, b, out);
}
PAR_DETAIL_OPTIONAL_POLICY(set_difference)

template <class A, class B, class Out, class Less = std::less<>>
size_t set_symmetric_difference(const policy& where, const A& a, const B& b, Out&& out, Less /*order*/ = {}) {
    return detail::set_operation<Less>({"par::set_symmetric_difference", where}, par_set_symmetric_difference,
                                       a, b, out);
}
PAR_DETAIL_OPTIONAL_POLICY(set_symmetric_difference)

}  // namespace par
