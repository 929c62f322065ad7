// Stable sorts. Keys in the order of std::less or std::greater are sorted by any backend, as par/sort.h says.
// So are a view's or a device's, by a generic comparison such as f(a) < f(b). Anything else is sorted on the
// host by its comparison. If that throws, or is no strict weak order, the range still holds all its elements.
#pragma once

#include "par/cpp/detail/arrays.hpp"
#include "par/cpp/detail/comparison.hpp"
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

// Calls sort(keys, are they computed, order) if the comparison is a key sort, and returns whether it is. The
// trial only checks a sample, so it is left to sorts that would otherwise need a copy of their elements.
template <class Keys, class Less, class Sort>
bool try_key_sort([[maybe_unused]] const Call& call, [[maybe_unused]] Keys& keys,
                  [[maybe_unused]] const Less& less, [[maybe_unused]] const Sort& sort) {
    using Key = ValueOf<Keys>;
    if constexpr (can_try<Key, Less>()) {
        const par_array elements = detail::column_of(keys);
        if (!kIsLazy<Keys> && elements.space == 0) return false;
        const ComparedKeys found = keys_compared_by<Key>(less);
        par_view computed = zip_of(&elements, 1);
        computed.map = found.map.get();
        computed.descending = found.descending;
        if (!found.map || !sample_agrees<Key>(call, elements, computed, less)) return false;
        // A view's own directions mean nothing to a comparison.
        if (kIsLazy<Keys> || !found.are_the_elements) {
            sort(view_array(computed, elements.size), true, PAR_ASCENDING);
        } else {
            sort(elements, false, found.descending != 0 ? PAR_DESCENDING : PAR_ASCENDING);
        }
        return true;
    } else {
        return false;
    }
}

// Most comparisons of numbers only spell < or >. If a sample says so, this sorts a copy as keys, and keeps
// that if the comparison agrees on every two neighbours. So the result is the comparison's, whatever that
// does.
template <class Key, class Less>
bool try_natural_order([[maybe_unused]] Call& call, [[maybe_unused]] view<Key> keys,
                       [[maybe_unused]] Less& less) {
    if constexpr (kIsNumber<Key> && !std::is_same_v<Key, bool>) {
        constexpr size_t kFewestKeys = 2048;
        constexpr size_t kSamples = 64;
        const par_array elements = keys.native();
        if (elements.size < kFewestKeys || elements.space != 0) return false;
        const auto goes_before = [&](const Key& a, const Key& b) {
            return static_cast<bool>(detail::invoke(less, a, b));
        };
        const Strided<Key> given = OnHost<Key>(call, keys).elements();
        bool ascends = true;
        bool descends = true;
        for (size_t j = 0, gap = elements.size / kSamples; j + 1 < kSamples && (ascends || descends); ++j) {
            const Key a = given[j * gap];
            const Key b = given[(j + 1) * gap];
            const bool is_before = goes_before(a, b);
            ascends = ascends && is_before == (a < b);
            descends = descends && is_before == (b < a);
        }
        if (ascends == descends) return false;

        const Storage<Key> copy(elements.size);
        const par_array sorted = host_array(copy.data(), elements.size, type_of<Key>());
        call.check(par_copy(call.context, elements, sorted));
        call.check(par_sort(call.context, sorted, ascends ? PAR_ASCENDING : PAR_DESCENDING));
        std::atomic<bool> agrees = true;
        call.for_ranges(elements.size - 1, Tiling::kElementsPerThread * 16, [&](size_t first, size_t count) {
            size_t faults = 0;
            for (const Key* key = copy.data() + first; key != copy.data() + first + count; ++key)
                faults += key[0] == key[1] ? goes_before(key[1], key[0]) : !goes_before(key[0], key[1]);
            if (faults != 0) agrees = false;
        });
        if (agrees) call.finish(par_copy(call.context, sorted, elements));
        return agrees;
    } else {
        return false;
    }
}

// The core packs each row of keys and values into a record, and sorts those on the host.
template <class Key, class Less>
void sort_rows(Call& call, const par_array* columns, size_t count, Less& less) {
    const auto compare = [&](const void* a, const void* b) {
        bool is_less = false;
        const bool threw = call.guard([&] {
            is_less = static_cast<bool>(detail::invoke(less, seen_at<Key>(a), seen_at<Key>(b)));
        }) != 0;
        return threw ? -1 : is_less ? 1 : 0;
    };
    const par_less_fn forward = [](void* user, const void* a, const void* b) -> int32_t {
        return (*static_cast<decltype(compare)*>(user))(a, b);
    };
    const par_view rows = zip_of(columns, count);
    call.finish(par_sort_by_comparison(call.context, view_array(rows, 0), forward,
                                       const_cast<Bare<decltype(compare)>*>(&compare)));
}

}  // namespace detail

template <class Keys, class Less = std::less<>>
void sort(const policy& where, Keys&& keys, [[maybe_unused]] Less less = {}) {
    using Key = detail::ValueOf<Keys>;
    constexpr par_order kOrder = detail::order_for<Less, Key>();
    if constexpr (kOrder != detail::kNoOrder || !detail::kIsRange<Keys>) {
        detail::check(par_sort(where.native(), detail::sorted_keys(keys), kOrder));
    } else if constexpr (detail::compares<detail::SeenAs<Key>, Less>() && detail::is_movable<Keys>()) {
        detail::Call call("par::sort", where);
        const auto by_keys = [&](const par_array& own, bool are_computed, par_order order) {
            call.finish(are_computed ? par_sort_by_key(call.context, own, detail::column_of(keys), order)
                                     : par_sort(call.context, own, order));
        };
        detail::require_writable<Keys>();
        if (detail::try_key_sort(call, keys, less, by_keys)) return;
        if constexpr (detail::kIsLazy<Keys>) {
            const par_array rows = keys.native();
            detail::sort_rows<Key>(call, &rows, 1, less);
        } else if (!detail::try_natural_order(call, detail::writable_view(keys), less)) {
            detail::sort_on_host(call, detail::writable_view(keys), less);
        }
    }
}
PAR_DETAIL_OPTIONAL_POLICY(sort)

// Moves each value with its key.
template <class Keys, class Values, class Less = std::less<>>
void sort_by_key(const policy& where, Keys&& keys, Values&& values, [[maybe_unused]] Less less = {}) {
    using Key = detail::ValueOf<Keys>;
    constexpr par_order kOrder = detail::order_for<Less, Key>();
    constexpr bool kHasView = detail::kIsLazy<Keys> || detail::kIsLazy<Values>;
    constexpr bool kAreValuesPlain = detail::kIsPlain<detail::ValueOf<Values>>;
    if constexpr (kOrder != detail::kNoOrder && (kAreValuesPlain || kHasView)) {
        detail::check(
            par_sort_by_key(where.native(), detail::sorted_keys(keys), detail::output(values), kOrder));
    } else if constexpr (detail::compares<detail::SeenAs<Key>, Less>() && detail::is_movable<Keys>() &&
                         detail::is_movable<Values>()) {
        detail::Call call("par::sort_by_key", where);
        detail::require_writable<Keys>();
        detail::require_writable<Values>();
        const par_array columns[] = {detail::column_of(keys), detail::column_of(values)};
        const auto by_keys = [&](const par_array& own, bool are_computed, par_order order) {
            const par_view both = detail::zip_of(columns, 2);
            call.finish(par_sort_by_key(call.context, own,
                                        are_computed ? detail::view_array(both, 0) : columns[1], order));
        };
        if (kAreValuesPlain && detail::try_key_sort(call, keys, less, by_keys)) return;
        if constexpr (kHasView) {
            static_assert(kAreValuesPlain && detail::kIsPlain<Key>,
                          "libpar: beside a lazy view, a sort's elements must be trivially copyable");
            detail::sort_rows<Key>(call, columns, 2, less);
        } else {
            detail::sort_pairs_on_host(call, detail::writable_view(keys), detail::writable_view(values),
                                       less);
        }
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
    } else if constexpr (detail::compares<detail::SeenAs<Key>, Less>() &&
                         detail::kIsInteger<detail::ValueOf<Order>>) {
        detail::Call call("par::argsort", where);
        const auto by_keys = [&](const par_array& own, bool /*are_computed*/, par_order direction) {
            call.finish(par_argsort(call.context, own, positions, direction));
        };
        if (detail::try_key_sort(call, keys, less, by_keys)) return;
        if constexpr (detail::kIsLazy<Keys> || detail::kIsLazy<Order>) {
            call.reject("beside a lazy view, the comparison must compare keys, as f(a) < f(b) does");
        } else {
            detail::argsort_on_host(call, view<const Key>(detail::array_of(keys)),
                                    view<detail::ValueOf<Order>>(positions), less);
        }
    }
}
PAR_DETAIL_OPTIONAL_POLICY(argsort)

}  // namespace par
