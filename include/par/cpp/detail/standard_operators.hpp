// Maps the standard library's function objects to built-in operators and sort orders.
#pragma once

#include "par/cpp/detail/functional.hpp"
#include "par/cpp/detail/row.hpp"
#include "par/cpp/operators.hpp"
#include "par/sort.h"

namespace par::detail {

// Whether `Op` is Standard<> or Standard<T>.
template <class Op, template <class> class Standard, class T>
inline constexpr bool kIs = kIsOneOf<Op, Standard<void>, Standard<T>>;

// Whether `Op` is Standard<>, or a Standard<U> whose U loses nothing that a T would keep of its result.
template <class Op, template <class> class Standard, class T>
inline constexpr bool kComputesAs = false;

template <class U, class T>
constexpr bool computes_as() {
    if constexpr (kIsNumber<U> && kIsNumber<T> && !std::is_same_v<U, bool> && !std::is_same_v<T, bool>) {
        return std::is_floating_point_v<U> == std::is_floating_point_v<T> ? sizeof(U) >= sizeof(T)
                                                                          : std::is_floating_point_v<U>;
    } else {
        return std::is_void_v<U> || std::is_same_v<U, T>;
    }
}

template <template <class> class Standard, class U, class T>
inline constexpr bool kComputesAs<Standard<U>, Standard, T> = computes_as<U, T>();

// Returns the PAR_OP_* that is equivalent to `Op` on two values of T, or 0 if there is none.
template <class Op, class T>
constexpr int32_t builtin_for() {
    if (!kIsNumber<T>) return 0;
    // A bool is stored as a u8. Bitwise or and product, with their identities, keep it at 0 or 1.
    if (std::is_same_v<T, bool>) {
        if (kIs<Op, std::plus, T> || kIs<Op, std::logical_or, T>) return PAR_OP_BIT_OR;
        if (kIs<Op, std::bit_and, T> || kIs<Op, std::logical_and, T> || std::is_same_v<Op, minimum>)
            return PAR_OP_PRODUCT;
    }
    if (std::is_same_v<Op, minimum>) return PAR_OP_MIN;
    if (std::is_same_v<Op, maximum>) return PAR_OP_MAX;
    if (kComputesAs<Op, std::plus, T>) return PAR_OP_SUM;
    if (kComputesAs<Op, std::multiplies, T>) return PAR_OP_PRODUCT;
    if (!kIsInteger<T>) return 0;
    if (kComputesAs<Op, std::bit_and, T>) return PAR_OP_BIT_AND;
    if (kComputesAs<Op, std::bit_or, T>) return PAR_OP_BIT_OR;
    return kComputesAs<Op, std::bit_xor, T> ? PAR_OP_BIT_XOR : 0;
}

inline constexpr par_order kNoOrder = -1;

// An enum may have a < or > of its own. The built-in ones cannot be called by name.
namespace own_order {
struct Unrelated;
void operator<(const Unrelated&, const Unrelated&);
void operator>(const Unrelated&, const Unrelated&);

template <class Key>
auto has_less(const Key& key) -> decltype(operator<(key, key), std::true_type());
std::false_type has_less(...);
template <class Key>
auto has_greater(const Key& key) -> decltype(operator>(key, key), std::true_type());
std::false_type has_greater(...);
}  // namespace own_order

template <class Key>
constexpr bool has_standard_order(const Key* /*key*/) {
    if constexpr (std::is_enum_v<Key>) {
        return !decltype(own_order::has_less(Key()))::value &&
               !decltype(own_order::has_greater(Key()))::value;
    } else {
        return ElementTraits<Key>::kIsKey;
    }
}

template <class... Keys>
constexpr bool has_standard_order(const Row<Keys...>* /*row*/) {
    return (detail::has_standard_order(static_cast<const Keys*>(nullptr)) && ...);
}

template <class Less, class Key>
constexpr par_order order_for() {
    if (!detail::has_standard_order(static_cast<const Key*>(nullptr))) return kNoOrder;
    // A program may specialise these for its enums.
    if (std::is_enum_v<Key> && kIsOneOf<Less, std::less<Key>, std::greater<Key>>) return kNoOrder;
#ifdef __cpp_lib_ranges
    if (std::is_same_v<Less, std::ranges::less>) return PAR_ASCENDING;
    if (std::is_same_v<Less, std::ranges::greater>) return PAR_DESCENDING;
#endif
    if (kIs<Less, std::less, Key>) return PAR_ASCENDING;
    return kIs<Less, std::greater, Key> ? par_order{PAR_DESCENDING} : kNoOrder;
}

// Searches, merges and the like take only the two built-in orders.
template <class Less, class Key>
par_order required_order() {
    static_assert(!ElementTraits<Key>::kIsKey || order_for<Less, Key>() != kNoOrder,
                  "libpar: this call orders by std::less<>() or std::greater<>(), and by nothing else");
    return order_for<Less, Key>();
}

template <class Op, class T>
inline constexpr bool kIsStandardFor =
    kIsOneOf<Op, std::plus<T>, std::minus<T>, std::multiplies<T>, std::divides<T>, std::modulus<T>,
             std::negate<T>, std::equal_to<T>, std::not_equal_to<T>, std::less<T>, std::less_equal<T>,
             std::greater<T>, std::greater_equal<T>, std::logical_and<T>, std::logical_or<T>,
             std::logical_not<T>, std::bit_and<T>, std::bit_or<T>, std::bit_xor<T>, std::bit_not<T>>;

// A typed function object such as std::minus<float> cannot take traced arguments, so it is replaced by an
// equivalent generic lambda. Any other function is returned as it is.
template <class Op>
Op& traceable(Op& op) {
    return op;
}

template <template <class> class Standard, class T, If<kIsNumber<T> && kIsStandardFor<Standard<T>, T>> = 0>
auto traceable(Standard<T>& /*op*/) {
    return [](const auto&... operands) {
        const auto result = Standard<void>()(par::cast<T>(operands)...);
        using Result = std::conditional_t<std::is_same_v<number_t<decltype(result)>, bool>, bool, T>;
        return par::cast<Result>(result);
    };
}

template <class Op>
using Traceable = decltype(detail::traceable(std::declval<Op&>()));

}  // namespace par::detail
