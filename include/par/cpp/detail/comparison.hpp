// Turns a generic comparison, such as f(a) < f(b), into the keys that it compares. Its arguments are traced,
// but their comparisons give scripted bools, and they convert to plain numbers, which fails the trial. So a
// comparison that cannot be traced still compiles, and is then called on the host.
#pragma once

#include "par/cpp/detail/call.hpp"
#include "par/cpp/traced.hpp"
#include "par/cpp/view.hpp"
#include "par/sort.h"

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
            return give_up(left.trial != nullptr ? left : right);
        KeyTrial& trial = *left.trial;
        size_t k = 0;
        while (k < trial.count && trial.shapes_[k] != left.shape) ++k;
        if (k > trial.differing_ || k == PAR_MOST_COLUMNS) return give_up(left);
        if (k == trial.count) {
            trial.shapes_[k] = left.shape;
            trial.keys[trial.count++] = key;
        }
        return k != trial.differing_ ? 0 : is_forwards ? trial.sign_ : -trial.sign_;
    }

    // An exception could not leave a noexcept function, so the comparison is left to run on. It gets each
    // relation in turn, which ends its loops.
    PAR_DETAIL_OUT_OF_LINE static int give_up(const Provenance& value) {
        constexpr int kMostFailures = 1000;
        if (value.trial == nullptr || ++value.trial->failures_ > kMostFailures) throw NotAKeySort();
        return value.trial->failures_ % 3 - 1;
    }

    // compare() calls the comparison. This is false unless it is a key sort.
    template <class Compare>
    bool run(const Compare& compare) try {
        if (compare() || count == 0 || failures_ != 0) return false;
        for (differing_ = 0; differing_ < count; ++differing_) {
            sign_ = 1;
            const bool is_descending = compare();
            sign_ = -1;
            if (compare() == is_descending) return false;
            descending |= uint64_t{is_descending} << differing_;
        }
        return failures_ == 0;
    } catch (...) {
        // The host's sort meets again any exception that is not due to the trial.
        return false;
    }

    Symbol keys[PAR_MOST_COLUMNS] = {};
    size_t count = 0;
    uint64_t descending = 0;

private:
    uint64_t shapes_[PAR_MOST_COLUMNS] = {};
    size_t differing_ = SIZE_MAX;  // The keys before this one are equal.
    int sign_ = 0;
    int failures_ = 0;
};

template <class... Operands>
using IfCompared = If<(kIsCompared<Operands> || ...) && (kIsOperand<Operands> && ...)>;

template <class A, class B>
int relation(const A& a, const B& b) {
    if constexpr (std::is_same_v<A, B>) {
        return KeyTrial::relation(detail::part_of(a), a.origin, b.origin);
    } else if constexpr (kIsCompared<A>) {
        return KeyTrial::give_up(a.origin);
    } else {
        return KeyTrial::give_up(b.origin);
    }
}

}  // namespace detail

// This is the type of a generic comparison's arguments while it is tried.
template <class T>
class [[gnu::abi_tag("kernel")]] compared {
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

    // Of all numbers, 1 is the safest as an index or a divisor.
    operator T() const {
        detail::KeyTrial::give_up(origin);
        return T(1);
    }

    // This object has neither the size nor the bytes of a T.
    T* operator&() const { throw detail::NotAKeySort(); }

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

template <class Key, class Less>
constexpr bool can_try() {
    if constexpr (ElementTraits<Key>::kIsNumeric && !kHasPlainCall<Less>) {
        using Argument = const typename ComparedArgument<Key>::Type&;
        // A noexcept comparison could not be stopped.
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

// An overload or a type trait may treat the trial's arguments differently from numbers. So this sorts a
// sample of the elements by the keys, and asks the comparison itself whether that is their stable order.
template <class Key, class Less>
bool sample_agrees(const Call& call, const par_array& elements, par_view keys, const Less& less) {
    constexpr size_t kMostSamples = 64;
    const size_t count = elements.size < kMostSamples ? elements.size : kMostSamples;
    size_t places[kMostSamples] = {};
    for (size_t j = 0; j < count; ++j) places[j] = j * (elements.size / count);
    par_view picked = zip_of(&elements, 1);
    picked.indices = host_array(places, count, type_of<size_t>());

    Key sample[kMostSamples] = {};
    const auto columns = detail::columns_of(sample, count);
    const par_view rows = zip_of(columns.data(), columns.size());
    const par_array stored = view_array(rows, count);
    call.check(par_copy(call.context, view_array(picked, count), stored));
    keys.columns = &stored;
    call.check(par_argsort(call.context, view_array(keys, count), picked.indices, PAR_ASCENDING));
    for (size_t j = 1; j < count; ++j) {
        const auto a = seen_at<Key>(sample + places[j - 1]);
        const auto b = seen_at<Key>(sample + places[j]);
        if (places[j - 1] < places[j] ? static_cast<bool>(less(b, a)) : !less(a, b)) return false;
    }
    return true;
}

}  // namespace detail
}  // namespace par

// Without this, std::numeric_limits<decltype(a)>::max() would quietly be 0.
template <class T>
struct std::numeric_limits<par::compared<T>> : std::numeric_limits<T> {};
