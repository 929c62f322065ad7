// Converts ranges to the C API's arrays, and checks their element types at compile time.
#pragma once

#include "par/cpp/view.hpp"

namespace par::detail {

template <class Range>
void require_writable() {
    static_assert(!std::is_const_v<ElementOf<Range>>, "libpar: this call writes to a range that is const");
}

template <class Range>
par_array column_of(Range& range) {
    par_array array = detail::array_of(range);
    if constexpr (!kIsLazy<Range> && std::is_enum_v<ValueOf<Range>>)
        array.type = column_type_of<ValueOf<Range>>();
    return array;
}

// Gives an output of kWidth columns, which are all discarded.
template <size_t kWidth>
par_array discarded() {
    static const par_array kColumns[kWidth] = {};
    static const par_view kView = zip_of(kColumns, kWidth);
    return view_array(kView, PAR_ANY_SIZE);
}

template <class Range>
par_array input(Range& range) {
    static_assert(kIsPlain<ValueOf<Range>>,
                  "libpar: this call moves elements as bytes, so they must be trivially copyable");
    return detail::column_of(range);
}

template <class Range>
par_array output(Range& range) {
    require_writable<Range>();
    return detail::input(range);
}

template <class Range>
par_array numbers(Range& range) {
    static_assert(ElementTraits<ValueOf<Range>>::kIsKey,
                  "libpar: this call needs a range of integers, floats or doubles; par::field picks one from "
                  "structs");
    return detail::column_of(range);
}

template <class Range>
par_array numbers_output(Range& range) {
    require_writable<Range>();
    return detail::numbers(range);
}

template <class Range>
par_array positions(Range& range) {
    static_assert(kIsInteger<ValueOf<Range>> && sizeof(ValueOf<Range>) >= 4,
                  "libpar: indices, offsets and counts must be 32- or 64-bit integers");
    return detail::array_of(range);
}

template <class Range>
par_array positions_output(Range& range) {
    require_writable<Range>();
    return detail::positions(range);
}

// A computed column only decides a sort's order, and any other is reordered.
template <class Range>
struct SortedKeys {
    static void require_movable() { require_writable<Range>(); }
};
template <class... Columns>
struct SortedKeys<lazy<Columns...>> {
    static void require_movable() {
        (require_writable<view<std::conditional_t<std::is_const_v<Columns>, const int, int>>>(), ...);
    }
};
template <>
struct SortedKeys<indices> : SortedKeys<lazy<Computed<int64_t>>> {};

template <class Range>
par_array sorted_keys(Range& range) {
    SortedKeys<std::conditional_t<kIsLazy<Range>, Bare<Range>, Range>>::require_movable();
    if constexpr (kIsLazy<Range>) {
        return range.native();
    } else {
        return detail::numbers(range);
    }
}

// The C API takes indices of any integer type from a call that has a mask or an operator.
template <class Range>
par_array any_positions(Range& range) {
    static_assert(kIsInteger<ValueOf<Range>> || std::is_enum_v<ValueOf<Range>>,
                  "libpar: indices must be integers");
    return detail::column_of(range);
}

// A bool that is written gets 1 for any result that is not 0.
template <class Range>
par_array with_bool_type(par_array array) {
    if constexpr (!kIsLazy<Range> && std::is_same_v<ValueOf<Range>, bool>) array.type = PAR_BOOL;
    return array;
}

template <class Range>
par_array results_output(Range& range) {
    require_writable<Range>();
    return with_bool_type<Range>(detail::column_of(range));
}

// long and long long count as the same type, since they have the same par_type.
template <class A, class B>
inline constexpr bool kIsSameElement =
    std::is_same_v<A, B> || (kIsNumber<A> && kIsNumber<B> && type_of<A>() == type_of<B>() &&
                             !std::is_same_v<A, bool> && !std::is_same_v<B, bool>);

// The range must have the same element type as the range `Other`.
template <class Other, class Range>
par_array input_like(Range& range) {
    if constexpr (kIsLazy<Other> || kIsLazy<Range>) {
        // A computed column is converted, so the types are left to the C API.
        static_assert(ElementTraits<ValueOf<Other>>::kWidth == ElementTraits<ValueOf<Range>>::kWidth,
                      "libpar: these ranges must have the same number of columns");
    } else {
        static_assert(!kIsRange<Other> || !kIsRange<Range> || kIsSameElement<ValueOf<Other>, ValueOf<Range>>,
                      "libpar: these ranges must have the same element type; par::transform converts");
    }
    return detail::column_of(range);
}

template <class Other, class Range>
par_array output_like(Range& range) {
    if constexpr (std::is_same_v<Bare<Range>, discard_t>) {
        return discarded<ElementTraits<ValueOf<Other>>::kWidth>();
    } else {
        require_writable<Range>();
        const par_array array = detail::input_like<Other>(range);
        return kIsLazy<Other> ? with_bool_type<Range>(array) : array;
    }
}

// par::discard becomes a zeroed array, which the C API takes as an unwanted output.
template <class Other, class Range>
par_array optional_output_like(Range& range) {
    if constexpr (std::is_same_v<Bare<Range>, discard_t>) {
        return {};
    } else {
        return detail::output_like<Other>(range);
    }
}

template <class Range>
par_array optional_positions_output(Range& range) {
    if constexpr (std::is_same_v<Bare<Range>, discard_t>) {
        return {};
    } else {
        return detail::positions_output(range);
    }
}

}  // namespace par::detail
