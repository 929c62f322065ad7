// The stores and atomics of a par::forall.
#pragma once

#include "par/cpp/detail/table_reads.hpp"
#include "par/cpp/view.hpp"

namespace par {

// An element of a par::writable. As a value, it is what the element held when it was named.
template <class T>
class place : public traced<T> {
public:
    explicit place(const detail::Element& element)
        : traced<T>(detail::record<T>("checked(", element, ")")), element_(element) {}
    place(const place&) = default;
    ~place() = default;

    // NOLINTBEGIN(misc-unconventional-assign-operator,bugprone-unhandled-self-assignment,cert-oop54-cpp)
    traced<T> operator=(const place& value) && { return store(value); }
    template <class From, detail::If<detail::kIsOperand<From>> = 0>
    traced<T> operator=(const From& value) && {
        return store(value);
    }

    // `auto v = y[i]` and `auto&& v = y[i]` cannot be told apart, so an assignment to either is refused.
    template <class From>
    place& operator=(const From& /*value*/) & {
        static_assert(detail::kNever<From>,
                      "libpar: store with y[i] = value; for a variable of your own, write auto v = y.at(i)");
        return *this;
    }
    // NOLINTEND(misc-unconventional-assign-operator,bugprone-unhandled-self-assignment,cert-oop54-cpp)

// NOLINTBEGIN(bugprone-macro-parentheses)
#define PAR_DETAIL_UPDATE(op)                                       \
    template <class From, detail::If<detail::kIsOperand<From>> = 0> \
    traced<T> operator op##=(const From& value)&& {                 \
        return store(*this op value);                               \
    }
    // NOLINTEND(bugprone-macro-parentheses)
    PAR_DETAIL_UPDATE(+)
    PAR_DETAIL_UPDATE(-)
    PAR_DETAIL_UPDATE(*)
    PAR_DETAIL_UPDATE(/)
    PAR_DETAIL_UPDATE(%)
    PAR_DETAIL_UPDATE(&)
    PAR_DETAIL_UPDATE(|)
    PAR_DETAIL_UPDATE(^)
    PAR_DETAIL_UPDATE(<<)
    PAR_DETAIL_UPDATE(>>)
#undef PAR_DETAIL_UPDATE

    traced<T> operator++() && { return store(*this + 1); }
    traced<T> operator--() && { return store(*this - 1); }
    traced<T> operator++(int) && { return store(*this + 1), traced<T>(*this); }
    traced<T> operator--(int) && { return store(*this - 1), traced<T>(*this); }

    const detail::Element& element() const noexcept { return element_; }

private:
    template <class From>
    traced<T> store(const From& value) const {
        const traced<T> stored = detail::convert<T>(value);
        detail::Trace& trace = detail::Trace::current();
        trace.begin_write(element_);
        trace.add_text(element_, "=", detail::part_of(stored), ";");
        return stored;
    }

    detail::Element element_;
};

// Captured by the lambda of a par::forall, it reads and stores a range, which it does not own. An access that
// is out of range gives PAR_ERROR_INDEX.
template <class T>
struct writable : detail::TableReads<writable<T>, T> {
    static_assert(!std::is_const_v<T>, "libpar: this call writes to a range that is const");

    template <class Range, detail::If<detail::kIsRange<Range> && !detail::kIsLazy<Range>> = 0>
    explicit writable(Range&& range) : elements(range) {}  // NOLINT(bugprone-forwarding-reference-overload)

    size_t size() const noexcept { return elements.size(); }

    template <class Index>
    place<T> operator[](const Index& index) const {
        return (*this)(index);
    }
    template <class... Indices>
    place<T> operator()(const Indices&... indices) const {
        return place<T>(this->element(indices...));
    }

    view<T> elements;

private:
    friend class detail::TableReads<writable, T>;

    detail::Symbol symbol() const { return detail::captured_symbol<T>(elements.native()); }
};

template <class Range, detail::If<detail::kIsRange<Range>> = 0>
writable(Range&&) -> writable<detail::ElementOf<Range>>;

namespace detail {

// Where the guard is false, the result is 0.
template <bool kNeedsIntegers, class Target, class... Values>
auto atomic(const char* function, const Target& target, const Values&... values) {
    using T = number_t<Target>;
    constexpr bool kIsPlace = std::is_same_v<Target, place<T>>;
    static_assert(kIsPlace, "libpar: an atomic needs an element of a par::writable, such as y[i]");
    static_assert(sizeof(T) >= 4, "libpar: an atomic needs elements of 32 or 64 bits");
    if constexpr (kNeedsIntegers) only_integers<T>();
    const Symbol operands[] = {detail::part_of(detail::convert<T>(values))...};
    Trace& trace = Trace::current();
    const Symbol old = trace.add_step(kCastTo<T>, "0)");
    if constexpr (kIsPlace) {
        trace.begin_write(target.element());
        trace.add_text(old, "=", function, target.element());
        for (const Symbol operand : operands) trace.add_text(",", operand);
        trace.add_text(");");
    }
    return traced<T>(old);
}

}  // namespace detail

// Each returns what the element held before. They are relaxed: they order no other access between elements.

template <class Target, class Value>
auto atomic_add(const Target& element, const Value& value) {
    return detail::atomic<false>("atomic_add(", element, value);
}
template <class Target, class Value>
auto atomic_min(const Target& element, const Value& value) {
    return detail::atomic<false>("atomic_min(", element, value);
}
template <class Target, class Value>
auto atomic_max(const Target& element, const Value& value) {
    return detail::atomic<false>("atomic_max(", element, value);
}
template <class Target, class Value>
auto atomic_and(const Target& element, const Value& value) {
    return detail::atomic<true>("atomic_and(", element, value);
}
template <class Target, class Value>
auto atomic_or(const Target& element, const Value& value) {
    return detail::atomic<true>("atomic_or(", element, value);
}
template <class Target, class Value>
auto atomic_exchange(const Target& element, const Value& value) {
    return detail::atomic<false>("atomic_exchange(", element, value);
}
// It stores `desired` if the element has the bits of `expected`.
template <class Target, class Expected, class Desired>
auto atomic_compare_exchange(const Target& element, const Expected& expected, const Desired& desired) {
    return detail::atomic<false>("atomic_compare_exchange(", element, expected, desired);
}

}  // namespace par
