// Converts ranges to the C API's arrays, and checks their element types at compile time.
#pragma once

#include "par/cpp/view.hpp"

namespace par::detail {

template <class Range>
void require_writable() {
    static_assert(!std::is_const_v<ElementOf<Range>>, "libpar: this call writes to a range that is const");
}

template <class Range>
par_array input(Range& range) {
    static_assert(kIsPlain<ValueOf<Range>>,
                  "libpar: this call moves elements as bytes, so they must be trivially copyable");
    return detail::array_of(range);
}

template <class Range>
par_array output(Range& range) {
    require_writable<Range>();
    return detail::input(range);
}

template <class Range>
par_array numbers(Range& range) {
    static_assert(kIsNumber<ValueOf<Range>>,
                  "libpar: this call needs a range of integers, floats or doubles; par::field picks one from "
                  "structs");
    return detail::array_of(range);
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

// long and long long count as the same type, since they have the same par_type.
template <class A, class B>
inline constexpr bool kIsSameElement =
    std::is_same_v<A, B> || (kIsNumber<A> && kIsNumber<B> && type_of<A>() == type_of<B>() &&
                             !std::is_same_v<A, bool> && !std::is_same_v<B, bool>);

// The range must have the same element type as the range `Other`.
template <class Other, class Range>
par_array input_like(Range& range) {
    static_assert(!kIsRange<Other> || !kIsRange<Range> || kIsSameElement<ValueOf<Other>, ValueOf<Range>>,
                  "libpar: these ranges must have the same element type; par::transform converts");
    return detail::array_of(range);
}

template <class Other, class Range>
par_array output_like(Range& range) {
    require_writable<Range>();
    return detail::input_like<Other>(range);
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
