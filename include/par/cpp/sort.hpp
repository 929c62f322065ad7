// Stable sorts. Numbers in the order of std::less or std::greater are sorted by any backend, as par/sort.h
// says. Anything else is sorted on the host by its comparison, which is never traced. If that throws, or is
// no strict weak order, the range still holds all its elements.
#pragma once

#include "par/cpp/detail/arrays.hpp"
#include "par/cpp/detail/object_sort.hpp"
#include "par/cpp/detail/standard_operators.hpp"

namespace par {
namespace detail {

template <class Key, class Less>
constexpr bool compares() {
    constexpr bool kCompares = std::is_invocable_v<Less&, const Key&, const Key&>;
    static_assert(kCompares,
                  "libpar: the keys need a < operator, or a comparison that takes two of them as const");
    return kCompares;
}

template <class Range>
constexpr bool is_movable() {
    using T = ValueOf<Range>;
    constexpr bool kMoves = kRelocates<T> || std::is_swappable_v<T>;
    static_assert(kMoves, "libpar: a sort's elements must be movable");
    return kMoves;
}

template <class Range>
view<ValueOf<Range>> writable_view(Range& range) {
    require_writable<Range>();
    return view<ValueOf<Range>>(detail::array_of(range));
}

}  // namespace detail

template <class Keys, class Less = std::less<>>
void sort(const policy& where, Keys&& keys, [[maybe_unused]] Less less = {}) {
    using Key = detail::ValueOf<Keys>;
    constexpr par_order kOrder = detail::order_for<Less, Key>();
    if constexpr (kOrder != detail::kNoOrder || !detail::kIsRange<Keys>) {
        detail::check(par_sort(where.native(), detail::output(keys), kOrder));
    } else if constexpr (detail::compares<Key, Less>() && detail::is_movable<Keys>()) {
        detail::Call call("par::sort", where);
        detail::sort_on_host(call, detail::writable_view(keys), less);
    }
}
PAR_DETAIL_OPTIONAL_POLICY(sort)

// Moves each value with its key.
template <class Keys, class Values, class Less = std::less<>>
void sort_by_key(const policy& where, Keys&& keys, Values&& values, [[maybe_unused]] Less less = {}) {
    using Key = detail::ValueOf<Keys>;
    constexpr par_order kOrder = detail::order_for<Less, Key>();
    if constexpr (kOrder != detail::kNoOrder && detail::kIsPlain<detail::ValueOf<Values>>) {
        detail::check(par_sort_by_key(where.native(), detail::output(keys), detail::output(values), kOrder));
    } else if constexpr (detail::compares<Key, Less>() && detail::is_movable<Keys>() &&
                         detail::is_movable<Values>()) {
        detail::Call call("par::sort_by_key", where);
        detail::sort_pairs_on_host(call, detail::writable_view(keys), detail::writable_view(values), less);
    }
}
PAR_DETAIL_OPTIONAL_POLICY(sort_by_key)

// Leaves the keys as they are: keys[order[0]], keys[order[1]], ... is their sorted order.
template <class Keys, class Order, class Less = std::less<>>
void argsort(const policy& where, const Keys& keys, Order&& order, [[maybe_unused]] Less less = {}) {
    using Key = detail::ValueOf<const Keys>;
    constexpr par_order kOrder = detail::order_for<Less, Key>();
    const par_array positions = detail::positions_output(order);
    if constexpr (kOrder != detail::kNoOrder) {
        detail::check(par_argsort(where.native(), detail::input(keys), positions, kOrder));
    } else if constexpr (detail::compares<Key, Less>() && detail::kIsInteger<detail::ValueOf<Order>>) {
        detail::Call call("par::argsort", where);
        detail::argsort_on_host(call, view<const Key>(detail::array_of(keys)),
                                view<detail::ValueOf<Order>>(positions), less);
    }
}
PAR_DETAIL_OPTIONAL_POLICY(argsort)

}  // namespace par
