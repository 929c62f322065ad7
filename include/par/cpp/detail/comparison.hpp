// Turns a generic comparison, such as f(a) < f(b), into the keys that it compares. Its arguments are traced,
// but their comparisons give scripted bools, and they convert to plain numbers, which ends the trial. So a
// comparison that cannot be traced still compiles, and is then called on the host.
#pragma once

#include "par/cpp/detail/row.hpp"
#include "par/cpp/traced.hpp"
#include "par/view.h"

namespace par {
namespace detail {

struct NotAKeySort {};
class KeyTrial;

// What a value is made of. Two values of one shape are the same function of their arguments.
struct Provenance {
    static constexpr unsigned kFirst = 1;
    static constexpr unsigned kSecond = 2;

    void add_bytes(const void* bytes, size_t count) {
        for (size_t j = 0; j < count; ++j)
            shape = (shape ^ static_cast<const unsigned char*>(bytes)[j]) * 0x100000001b3U;
    }
    void add(const char* text) { add_bytes(text, std::strlen(text)); }
    template <class T, If<kIsOperand<T>> = 0>
    void add(const T& operand) {
        if constexpr (kIsCompared<T>) {
            add_bytes(&operand.origin.shape, sizeof shape);
            arguments |= operand.origin.arguments;
            if (trial == nullptr) trial = operand.origin.trial;
        } else {
            const par_type type = type_of<number_t<T>>();
            add_bytes(&type, sizeof type);
            add_bytes(&operand, sizeof operand);
        }
    }

    uint64_t shape = 0xcbf29ce484222325U;  // This is an FNV-1a hash.
    unsigned arguments = 0;
    KeyTrial* trial = nullptr;
};

// A comparison is a key sort if, for some keys in turn, the first that differs decides it.
class KeyTrial {
public:
    // Gives -1, 0 or 1, as the left value is below, equal to or above the right.
    PAR_DETAIL_OUT_OF_LINE static int relation(Symbol key, const Provenance& left, const Provenance& right) {
        const bool is_forwards =
            left.arguments == Provenance::kFirst && right.arguments == Provenance::kSecond;
        const bool is_backwards =
            left.arguments == Provenance::kSecond && right.arguments == Provenance::kFirst;
        if (left.shape != right.shape || (!is_forwards && !is_backwards))
            give_up(left.trial != nullptr ? left : right);
        KeyTrial& trial = *left.trial;
        size_t k = 0;
        while (k < trial.count && trial.shapes_[k] != left.shape) ++k;
        if (k > trial.differing_ || k == PAR_MOST_COLUMNS) give_up(left);
        if (k == trial.count) {
            trial.shapes_[k] = left.shape;
            trial.keys[trial.count++] = key;
        }
        return k != trial.differing_ ? 0 : is_forwards ? trial.sign_ : -trial.sign_;
    }

    [[noreturn]] PAR_DETAIL_OUT_OF_LINE static void give_up(const Provenance& value) {
        // The comparison might catch the exception.
        if (value.trial != nullptr) value.trial->has_failed_ = true;
        throw NotAKeySort();
    }

    // compare() calls the comparison. This is false unless it is a key sort.
    template <class Compare>
    bool run(const Compare& compare) try {
        if (compare() || count == 0) return false;
        for (differing_ = 0; differing_ < count; ++differing_) {
            sign_ = 1;
            const bool is_descending = compare();
            sign_ = -1;
            if (compare() == is_descending) return false;
            descending |= uint64_t{is_descending} << differing_;
        }
        return !has_failed_;
    } catch (const NotAKeySort&) {
        return false;
    }

    Symbol keys[PAR_MOST_COLUMNS] = {};
    size_t count = 0;
    uint64_t descending = 0;

private:
    uint64_t shapes_[PAR_MOST_COLUMNS] = {};
    size_t differing_ = SIZE_MAX;  // The keys before this one are equal.
    int sign_ = 0;
    bool has_failed_ = false;
};

template <class... Operands>
using IfCompared = If<(kIsCompared<Operands> || ...) && (kIsOperand<Operands> && ...)>;

template <class A, class B>
int relation(const A& a, const B& b) {
    if constexpr (std::is_same_v<A, B>) {
        return KeyTrial::relation(detail::part_of(a), a.origin, b.origin);
    } else if constexpr (kIsCompared<A>) {
        KeyTrial::give_up(a.origin);
    } else {
        KeyTrial::give_up(b.origin);
    }
}

}  // namespace detail

// This is the type of a generic comparison's arguments while it is tried.
template <class T>
class compared {
public:
    template <class... Parts>
    explicit compared(detail::Symbol symbol, const Parts&... parts) : symbol_(symbol) {
        (origin.add(parts), ...);
    }
    explicit compared(T number = T()) : compared(detail::part_of(number), number) {}

    template <class From, detail::If<detail::kIsOperand<From>> = 0>
    compared& operator=(const From& value) {
        return *this = compared(detail::part_of(detail::convert<T>(value)), detail::kCastTo<T>, value);
    }

    compared& operator++() { return *this = *this + 1; }
    compared& operator--() { return *this = *this - 1; }
    compared operator++(int) { return std::exchange(*this, *this + 1); }
    compared operator--(int) { return std::exchange(*this, *this - 1); }

    operator T() const { detail::KeyTrial::give_up(origin); }

    detail::Provenance origin;

private:
    friend struct detail::TracedAccess;

    detail::Symbol symbol_;
};

// NOLINTBEGIN(bugprone-macro-parentheses)
#define PAR_DETAIL_RELATION(op)                               \
    template <class A, class B, detail::IfCompared<A, B> = 0> \
    auto operator op(const A& a, const B& b) {                \
        return detail::relation(a, b) op 0;                   \
    }
// NOLINTEND(bugprone-macro-parentheses)

PAR_DETAIL_RELATION(<)
PAR_DETAIL_RELATION(<=)
PAR_DETAIL_RELATION(>)
PAR_DETAIL_RELATION(>=)
PAR_DETAIL_RELATION(==)
PAR_DETAIL_RELATION(!=)
#ifdef __cpp_lib_three_way_comparison
PAR_DETAIL_RELATION(<=>)
#endif
#undef PAR_DETAIL_RELATION

namespace detail {

template <class Less, class = void>
inline constexpr bool kHasPlainCall = !std::is_class_v<Less>;
template <class Less>
inline constexpr bool kHasPlainCall<Less, std::void_t<decltype(&Less::operator())>> = true;

template <class Key>
struct ComparedArgument {
    using Type = compared<ComputedAs<Key>>;

    static Type make(KeyTrial& trial, const Trace& trace, unsigned which, uint32_t column = 0) {
        Type argument(trace.name('x', column), column);
        argument.origin.arguments = which;
        argument.origin.trial = &trial;
        return argument;
    }
};

template <class... Keys>
struct ComparedArgument<Row<Keys...>> {
    using Type = std::tuple<compared<ComputedAs<Keys>>...>;

    static Type make(KeyTrial& trial, const Trace& trace, unsigned which) {
        return make(trial, trace, which, std::make_integer_sequence<uint32_t, sizeof...(Keys)>());
    }

    template <uint32_t... kColumns>
    static Type make(KeyTrial& trial, const Trace& trace, unsigned which,
                     std::integer_sequence<uint32_t, kColumns...> /*columns*/) {
        return Type(ComparedArgument<Keys>::make(trial, trace, which, kColumns)...);
    }
};

// A noexcept comparison could not end a trial.
template <class Key, class Less>
constexpr bool can_try() {
    if constexpr (ElementTraits<Key>::kIsNumeric && !kHasPlainCall<Less>) {
        using Argument = const typename ComparedArgument<Key>::Type&;
        return std::is_invocable_v<const Less&, Argument, Argument> &&
               !std::is_nothrow_invocable_v<const Less&, Argument, Argument>;
    } else {
        return false;
    }
}

// The keys that a comparison of elements compares.
struct ComparedKeys {
    Operator map;  // This is null if the comparison is no key sort.
    uint64_t descending = 0;
    bool are_the_elements = false;  // Each column is a key, in turn.
};

template <class Key, class Less>
ComparedKeys keys_compared_by(const Less& less) {
    constexpr size_t kWidth = ElementTraits<Key>::kWidth;
    Trace trace;
    for (size_t k = 0; k < kWidth; ++k) trace.add_array();
    KeyTrial trial;
    const auto a = ComparedArgument<Key>::make(trial, trace, Provenance::kFirst);
    const auto b = ComparedArgument<Key>::make(trial, trace, Provenance::kSecond);
    if (!trial.run([&] { return static_cast<bool>(less(a, b)); })) return {};
    bool are_the_elements = trial.count == kWidth;
    for (size_t k = 0; k < trial.count; ++k)
        are_the_elements = are_the_elements && trial.keys[k].letter == 'x' && trial.keys[k].number == k;
    trace.add_results(trial.keys, trial.count);
    return {trace.to_operator("a sort's comparison"), trial.descending, are_the_elements};
}

}  // namespace detail
}  // namespace par
