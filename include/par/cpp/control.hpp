// Conditions and loops on traced values. Each lambda here is called as the one round it is traced.
#pragma once

#include <tuple>

#include "par/cpp/detail/table_reads.hpp"

namespace par {
namespace detail {

template <class Next>
struct Until {
    traced<bool> is_done;
    Next next;
};

template <class Result>
inline constexpr bool kIsUntil = false;
template <class Next>
inline constexpr bool kIsUntil<Until<Next>> = true;

template <class Values>
auto as_tuple(const Values& values) {
    if constexpr (kIsOperand<Values>) {
        return std::tuple<Values>(values);
    } else {
        return std::apply([](const auto&... each) { return std::make_tuple(each...); }, values);
    }
}

// The cast gives the name exactly this type in the text, which a loop's variable keeps.
template <class T, class From>
traced<T> variable_of(const From& value) {
    static_assert(
        kWidensTo<T, From> || (sizeof(T) < sizeof(int) && kWidensTo<int, From> && !std::is_same_v<T, bool>),
        "libpar: the loop's value would be narrowed; give the initial one the type that the body returns, as "
        "in 0.0, or use par::cast");
    return detail::record<T>(kCastTo<T>, detail::convert<T>(value), ")");
}

// All the next values are computed before any variable changes.
template <class... Numbers, class Result>
void end_iteration(Trace& trace, const std::tuple<traced<Numbers>...>& variables, const Result& result) {
    if constexpr (kIsUntil<Result>) {
        const Symbol is_done = trace.add_step(detail::part_of(result.is_done));
        detail::end_iteration(trace, variables, result.next);
        trace.add_text("if(", is_done, ")break;");
    } else {
        const auto given = detail::as_tuple(result);
        constexpr bool kHasAll = std::tuple_size_v<decltype(given)> == sizeof...(Numbers);
        static_assert(kHasAll, "libpar: a loop's body must return as many values as the loop starts with");
        if constexpr (kHasAll && sizeof...(Numbers) != 0) {
            const auto assign_all = [&](const auto&... next) {
                const Symbol values[] = {detail::part_of(detail::variable_of<Numbers>(next))...};
                const Symbol* value = values;
                std::apply(
                    [&](const auto&... own) {
                        (trace.add_text(detail::part_of(own), "=", *value++, ";"), ...);
                    },
                    variables);
            };
            std::apply(assign_all, given);
        }
    }
}

// body(variables, counter) returns the next values. The same locals hold the last ones after the loop.
template <class First, class End, class... Inits, class Body>
std::tuple<traced<number_t<Inits>>...> run_loop(const First& first, const End& end,
                                                const std::tuple<Inits...>& inits, const Body& body) {
    static_assert(std::is_integral_v<number_t<First>> && std::is_integral_v<number_t<End>>,
                  "libpar: a loop's bounds must be integers");
    using Variables = std::tuple<traced<number_t<Inits>>...>;
    Trace& trace = Trace::current();
    const Symbol bounds[] = {detail::part_of(first), detail::part_of(end)};
    const Variables variables = std::apply(
        [](const auto&... init) { return Variables{detail::variable_of<number_t<Inits>>(init)...}; }, inits);
    const Symbol counter = trace.new_local();
    trace.begin_statement();
    trace.add_text("for(", counter, "=", bounds[0], ";", counter, "<", bounds[1], ";++", counter, "){");
    for (int turn = trace.is_trial ? 0 : 1; turn < 2; ++turn) {
        const Trace::LoopBody scope(trace);
        Variables own = variables;
        if constexpr (std::is_void_v<decltype(body(own, traced<int64_t>(counter)))>) {
            body(own, traced<int64_t>(counter));
            detail::end_iteration(trace, variables, std::tuple<>());
        } else {
            detail::end_iteration(trace, variables, body(own, traced<int64_t>(counter)));
        }
    }
    trace.add_text("}");
    return variables;
}

template <class Condition, class Body>
void run_if(const Condition& condition, bool truth, const Body& body) {
    static_assert(
        std::is_void_v<decltype(body())>,
        "libpar: the lambda of par::when returns nothing; assign a traced variable in it, or use par::where");
    const Trace::Guard guard(detail::part_of(condition), truth);
    body();
}

}  // namespace detail

// The stores, atomics and loops in then(), and its assignments to traced variables, hold only where the
// condition does.
template <class Condition, class Then>
void when(const Condition& condition, const Then& then) {
    detail::run_if(condition, true, then);
}

template <class Condition, class Then, class Otherwise>
void when(const Condition& condition, const Then& then, const Otherwise& otherwise) {
    // then() may assign the variable that is the condition.
    const traced<bool> holds(condition);
    detail::run_if(holds, true, then);
    detail::run_if(holds, false, otherwise);
}

// For each int64_t k from `first` up to `end`, value = body(value, k). The value is a number, or a tuple,
// pair or array of them, and keeps the types that `init` has. The last one is returned.
template <class First, class End, class Init, class Body>
auto loop(const First& first, const End& end, const Init& init, const Body& body) {
    if constexpr (detail::kIsOperand<Init>) {
        const auto on_one = [&](auto& values, traced<int64_t> k) { return body(std::get<0>(values), k); };
        return traced<number_t<Init>>(
            std::get<0>(detail::run_loop(first, end, detail::as_tuple(init), on_one)));
    } else {
        return detail::run_loop(first, end, detail::as_tuple(init), body);
    }
}

// Calls body(k) for its effects.
template <class First, class End, class Body>
void loop(const First& first, const End& end, const Body& body) {
    detail::run_loop(first, end, std::tuple<>(), [&](auto& /*none*/, traced<int64_t> k) { return body(k); });
}

// A loop's body returns this to give its next value, and to make it the last if `is_done`.
template <class Condition, class Next = std::tuple<>>
detail::Until<Next> until(const Condition& is_done, const Next& next = {}) {
    return {traced<bool>(is_done), next};
}

}  // namespace par
