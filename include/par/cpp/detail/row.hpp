// One element of a view of several columns.
#pragma once

#include <array>
#include <new>
#include <tuple>

#include "par/cpp/detail/types.hpp"

namespace par::detail {

// This is true of a std::tuple, std::pair or std::array of kWidth members.
template <class T, size_t kWidth, class = void>
inline constexpr bool kHasWidth = false;
template <class T, size_t kWidth>
inline constexpr bool kHasWidth<T, kWidth, std::enable_if_t<std::tuple_size<T>::value == kWidth>> = true;

template <class T, class = void>
inline constexpr bool kIsTupleLike = false;
template <class T>
inline constexpr bool kIsTupleLike<T, std::void_t<decltype(std::tuple_size<T>::value)>> = true;

// Gives each member's offset, and then the whole size. As in the core, a member is aligned as its size
// allows.
template <class... Members>
constexpr std::array<size_t, sizeof...(Members) + 1> layout_of() {
    std::array<size_t, sizeof...(Members) + 1> offsets = {};
    size_t k = 0;
    size_t end = 0;
    size_t strictest = 1;
    for (const size_t size : {sizeof(Members)...}) {
        const size_t alignment = (size | 8) & (0 - (size | 8));
        offsets[k] = (end + alignment - 1) / alignment * alignment;
        end = offsets[k++] + size;
        strictest = alignment > strictest ? alignment : strictest;
    }
    offsets[k] = (end + strictest - 1) / strictest * strictest;
    return offsets;
}

template <class T>
T load(const void* address) {
    alignas(T) std::byte bytes[sizeof(T)];
    std::memcpy(bytes, address, sizeof(T));
    return *std::launder(reinterpret_cast<T*>(bytes));
}

// It has the layout that the C API gives a tuple. Users' code sees only the std::tuple.
template <class... Members>
class Row {
public:
    using Tuple = std::tuple<Members...>;
    static constexpr auto kOffsets = layout_of<Members...>();

    Row() = default;

    template <class Other, If<kHasWidth<Other, sizeof...(Members)>> = 0>
    Row(const Other& members) {
        std::apply(
            [this](const auto&... member) {
                size_t k = 0;
                (put(kOffsets[k++], static_cast<Members>(member)), ...);
            },
            members);
    }

    // The bytes may be the start of a wider row.
    static Tuple unpack(const void* bytes) {
        return unpack(static_cast<const std::byte*>(bytes), std::index_sequence_for<Members...>());
    }

private:
    template <size_t... kColumns>
    static Tuple unpack(const std::byte* bytes, std::index_sequence<kColumns...> /*columns*/) {
        return Tuple(load<Members>(bytes + kOffsets[kColumns])...);
    }

    template <class T>
    void put(size_t offset, const T& member) {
        std::memcpy(bytes_ + offset, static_cast<const void*>(__builtin_addressof(member)), sizeof member);
    }

    alignas(kOffsets.back() % 8 == 0   ? 8
            : kOffsets.back() % 4 == 0 ? 4
                                       : 2 - kOffsets.back() % 2) std::byte bytes_[kOffsets.back()] = {};
};

template <class T>
inline constexpr bool kIsRow = false;
template <class... Members>
inline constexpr bool kIsRow<Row<Members...>> = true;

// Gives an array for each column of some elements on the host.
template <class T>
std::array<par_array, 1> columns_of(T* elements, size_t count) {
    return {host_array(elements, count, column_type_of<T>())};
}

template <class... Members>
std::array<par_array, sizeof...(Members)> columns_of(Row<Members...>* rows, size_t count) {
    const par_array whole = host_array(rows, count, type_of<Row<Members...>>());
    size_t k = 0;
    return {par_field(whole, Row<Members...>::kOffsets[k++], column_type_of<Members>())...};
}

// Gives Row<the members' types> for a tuple-like type.
template <class T, template <class> class Each, class = std::make_index_sequence<std::tuple_size_v<T>>>
struct RowFor;
template <class T, template <class> class Each, size_t... kColumns>
struct RowFor<T, Each, std::index_sequence<kColumns...>> {
    using Type = Row<Each<std::tuple_element_t<kColumns, T>>...>;
};

// `Computed` is the type that libpar computes with in place of T, and `Seen` is what users' code gets of it.
template <class T>
struct ElementTraits {
    static constexpr size_t kWidth = 1;
    static constexpr bool kIsKey = kIsNumber<T> || kIsHalf<T> || std::is_enum_v<T>;
    static constexpr bool kIsNumeric = kIsNumber<T> || kIsHalf<T>;
    using Computed = std::conditional_t<kIsHalf<T>, float, T>;
    using Seen = T;
};

template <class... Members>
struct ElementTraits<Row<Members...>> {
    static constexpr size_t kWidth = sizeof...(Members);
    static constexpr bool kIsKey = (ElementTraits<Members>::kIsKey && ...);
    static constexpr bool kIsNumeric = (ElementTraits<Members>::kIsNumeric && ...);
    using Computed = Row<typename ElementTraits<Members>::Computed...>;
    using Seen = std::tuple<Members...>;
};

template <class T>
using ComputedAs = typename ElementTraits<T>::Computed;
template <class T>
using SeenAs = typename ElementTraits<T>::Seen;

// Reads an element that may be unaligned, as users' code sees it.
template <class T>
SeenAs<T> seen_at(const void* address) {
    if constexpr (kIsRow<T>) {
        return T::unpack(address);
    } else {
        return detail::load<T>(address);
    }
}

}  // namespace par::detail
