// Ranges. A call takes anything that std::data and std::size work on, a par::vector, or a par::view.
#pragma once

#include <cstring>
#include <string>

#include "par/cpp/context.hpp"
#include "par/cpp/detail/row.hpp"
#include "par/memory.h"
#include "par/view.h"

namespace par {

template <class T>
class view;
template <class... Columns>
class lazy;
struct [[gnu::abi_tag("view")]] indices;

// Pass par::discard for an output or a column that is not wanted.
struct discard_t {};
inline constexpr discard_t discard{};  // NOLINT(readability-identifier-naming)

namespace detail {

// `Range` is not a reference type. A non-range gets a dummy element type, so that misuse gives only one
// compile error.
template <class Range, class = void>
struct RangeTraits {
    static constexpr bool kIsRange = false;
    using Element = int;
};

// A par::vector, or a class derived from one, has native() and device_data() in place of data().
template <class Range>
auto first_element(Range& range, int /*preferred*/) -> decltype(void(range.native()), range.device_data());
template <class Range>
auto first_element(Range& range, long /*otherwise*/) -> decltype(std::data(range));

template <class Range>
using PointerInto = decltype(detail::first_element(std::declval<Range&>(), 0));

template <class Range>
struct RangeTraits<Range, std::enable_if_t<std::is_pointer_v<PointerInto<Range>>,
                                           decltype(void(std::size(std::declval<Range&>())))>> {
    static constexpr bool kIsRange = true;
    using Element = std::remove_pointer_t<PointerInto<Range>>;
};

template <class T>
struct RangeTraits<view<T>> {
    static constexpr bool kIsRange = true;
    using Element = T;
};

template <class T>
struct RangeTraits<const view<T>> : RangeTraits<view<T>> {};

// This marks a column of a par::lazy that has no array.
template <class T>
struct Computed;

template <class Column>
struct ColumnTraits {
    using Element = Column;
};
template <class T>
struct ColumnTraits<Computed<T>> {
    using Element = const T;
};

template <class Column>
using ColumnValue = std::remove_const_t<typename ColumnTraits<Column>::Element>;

template <class... Columns>
struct RangeTraits<lazy<Columns...>> {
    static constexpr bool kIsRange = true;
    using Value = std::conditional_t<sizeof...(Columns) == 1,
                                     std::tuple_element_t<0, std::tuple<ColumnValue<Columns>...>>,
                                     Row<ColumnValue<Columns>...>>;
    using Element = std::conditional_t<(std::is_const_v<typename ColumnTraits<Columns>::Element> || ...),
                                       const Value, Value>;
};
template <class... Columns>
struct RangeTraits<const lazy<Columns...>> : RangeTraits<lazy<Columns...>> {};

template <>
struct RangeTraits<indices> : RangeTraits<lazy<Computed<int64_t>>> {};
template <>
struct RangeTraits<const indices> : RangeTraits<indices> {};

template <class Range>
inline constexpr bool kIsLazyType = std::is_same_v<Range, indices>;
template <class... Columns>
inline constexpr bool kIsLazyType<lazy<Columns...>> = true;
template <class Range>
inline constexpr bool kIsLazy = kIsLazyType<Bare<Range>>;

template <class Range>
inline constexpr bool kIsRange = RangeTraits<std::remove_reference_t<Range>>::kIsRange;

// The type is const if the range is read-only.
template <class Range>
using ElementOf = typename RangeTraits<std::remove_reference_t<Range>>::Element;

template <class Range>
using ValueOf = std::remove_cv_t<ElementOf<Range>>;

// This detects native() so that classes derived from par::vector are not taken for host ranges.
template <class Range, class = void>
inline constexpr bool kHasNativeArray = false;
template <class Range>
inline constexpr bool kHasNativeArray<Range, std::void_t<decltype(std::declval<Range&>().native())>> =
    std::is_same_v<Bare<decltype(std::declval<Range&>().native())>, par_array>;

template <class Range>
par_array array_of(Range& range) {
    static_assert(kIsRange<Range>,
                  "libpar: expected a contiguous range, such as a vector, array, span or par::view; "
                  "iterators are not taken");
    if constexpr (kHasNativeArray<Bare<Range>>) {
        return range.native();
    } else if constexpr (kIsRange<Range>) {
        return detail::host_array(std::data(range), static_cast<size_t>(std::size(range)),
                                  type_of<ValueOf<Range>>());
    } else {
        return {};
    }
}

// The struct may grow, so no caller may be linked to another release's copy of this.
[[gnu::always_inline]] inline par_view zip_of(const par_array* columns, size_t count) {
    par_view made = {};
    made.struct_size = sizeof made;
    made.columns = columns;
    made.count = count;
    return made;
}

// The C API ignores the size, which is for this layer.
inline par_array view_array(const par_view& whole, size_t size) { return host_array(&whole, size, PAR_VIEW); }

inline ptrdiff_t stride_of(const par_array& array) {
    return array.stride != 0 ? array.stride : static_cast<ptrdiff_t>(par_type_size(array.type));
}

}  // namespace detail

// A typed par_array: a non-owning, strided view of elements on the host or a device.
template <class T>
class view {
public:
    using value_type = std::remove_cv_t<T>;

    view() noexcept : view(nullptr, 0) {}
    view(T* first, size_t size) noexcept : array_(detail::host_array(first, size, kType)) {}

    // An array of derived objects has a different stride from an array of their base.
    template <class Derived, class End, detail::If<!detail::kIsOneOf<Derived, T, value_type>> = 0>
    view(Derived* first, End end) = delete;

    template <class Last, detail::If<detail::kIsOneOf<Last, T, value_type>> = 0>
    view(T* first, Last* last) noexcept : view(first, static_cast<size_t>(last - first)) {}

    template <class Range, detail::If<detail::kIsRange<Range> && !detail::kIsLazy<Range> &&
                                      !std::is_same_v<detail::Bare<Range>, view> &&
                                      detail::kIsOneOf<detail::ElementOf<Range>, T, value_type>> = 0>
    view(Range&& range)
        : array_(detail::array_of(range)) {}  // NOLINT(bugprone-forwarding-reference-overload)

    explicit view(const par_array& array) : array_(array) {
        if (array.type != kType) detail::reject("par::view: the array's type is not the view's");
    }

    size_t size() const noexcept { return array_.size; }
    bool empty() const noexcept { return array_.size == 0; }
    bool is_on_device() const noexcept { return array_.space != 0; }
    const par_array& native() const noexcept { return array_; }

private:
    static constexpr par_type kType = detail::type_of<value_type>();

    par_array array_;
};

template <class Range, detail::If<detail::kIsRange<Range>> = 0>
view(Range&&) -> view<detail::ElementOf<Range>>;

// Returns a view of `size` elements, starting at index `first`.
template <class Range, detail::If<!detail::kIsLazy<Range>> = 0>
view<detail::ElementOf<Range>> slice(Range&& range, size_t first, size_t size) {
    const par_array whole = detail::array_of(range);
    if (first > whole.size || size > whole.size - first) {
        detail::reject("par::slice: ", size, " elements from ", first, " on do not fit in ", whole.size);
    }
    return view<detail::ElementOf<Range>>(par_slice(whole, first, size));
}

// Returns a view of the same elements in reverse order.
template <class Range, detail::If<!detail::kIsLazy<Range>> = 0>
view<detail::ElementOf<Range>> reversed(Range&& range) {
    par_array array = detail::array_of(range);
    if (array.size > 1) {
        array.data = par_slice(array, array.size - 1, 1).data;
        array.stride = -detail::stride_of(array);
    }
    return view<detail::ElementOf<Range>>(array);
}

// Returns a view of elements 0, step, 2 * step and so on.
template <class Range, detail::If<!detail::kIsLazy<Range>> = 0>
view<detail::ElementOf<Range>> strided(Range&& range, size_t step) {
    if (step == 0) detail::reject("par::strided: the step is 0");
    return view<detail::ElementOf<Range>>(par_strided(detail::array_of(range), step));
}

// Returns a strided view of one member of each struct, as in par::field(particles, &Particle::x).
template <class Range, class Member, class Struct>
auto field(Range&& structs, Member Struct::*member) {
    using Value = detail::ValueOf<Range>;
    using Field = std::conditional_t<std::is_const_v<detail::ElementOf<Range>>, const Member, Member>;
    constexpr bool kIsMember = std::is_base_of_v<Struct, Value> || std::is_same_v<Struct, Value>;
    static_assert(kIsMember && !std::is_function_v<Member> && !detail::kIsLazy<Range>,
                  "libpar: par::field needs a data member of the range's elements");
    // The range may be empty or on a device, so no object is at hand. In the Itanium C++ ABI, a pointer to a
    // data member is its offset.
    ptrdiff_t offset = 0;
    if constexpr (kIsMember) {
        Member Value::*const own = member;
        std::memcpy(&offset, &own, sizeof offset);
    }
    if (member == nullptr) detail::reject("par::field: the member pointer is null");
    return view<Field>(par_field(detail::array_of(structs), static_cast<size_t>(offset),
                                 detail::type_of<std::remove_cv_t<Member>>()));
}

// Wraps device or managed memory that was allocated by the runtime of the context's device.
template <class T>
view<T> device_view(const policy& where, T* first, size_t size) {
    par_array array = {};
    detail::check(
        par_device_array(where.native(), first, size, detail::type_of<std::remove_cv_t<T>>(), &array));
    return view<T>(array);
}
PAR_DETAIL_OPTIONAL_POLICY(device_view)

}  // namespace par
