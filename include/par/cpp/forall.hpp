// par::forall: one loop body with stores, loops and atomics, which runs on any backend. docs/kernels.md is
// its manual.
#pragma once

#include "par/cpp/control.hpp"
#include "par/cpp/transform.hpp"
#include "par/cpp/writable.hpp"
#include "par/forall.h"

namespace par {

// As par::minimum and par::maximum, these reductions give a par::located.
struct min_loc {};
struct max_loc {};

template <class T>
struct located {
    T value;
    int64_t index;  // The first element that has the value, counted in memory order; or -1 if there are none.
};

namespace detail {

// A typed std::plus<double> says what its total is.
template <class Op>
struct OwnType {
    using Type = void;
};
template <template <class> class Standard, class Own>
struct OwnType<Standard<Own>> {
    using Type = Own;
};

// One of a forall's reductions, with the place for its result.
template <class Op, class Value>
struct Reduction {
    static constexpr bool kIsLocated = kIsOneOf<Op, min_loc, max_loc>;
    using Own = typename OwnType<Op>::Type;
    // As in par::reduce, integers narrower than an int are summed in 64 bits. So a sum of bools is a count.
    static constexpr bool kWidens =
        kIsOneOf<Op, std::plus<>, std::multiplies<>> && kIsInteger<Value> && sizeof(Value) < sizeof(int);
    using Total = std::conditional_t<!std::is_void_v<Own>, Own, std::conditional_t<kWidens, int64_t, Value>>;
    static constexpr int32_t kBuiltin = std::is_same_v<Op, min_loc>   ? PAR_OP_MIN
                                        : std::is_same_v<Op, max_loc> ? PAR_OP_MAX
                                                                      : builtin_for<Op, Total>();
    static_assert(
        kBuiltin != 0,
        "libpar: a forall reduces with std::plus<>(), par::minimum(), par::min_loc() or another built-in");

    par_reduction native() {
        return {par_op_builtin(kBuiltin), host_array(&total, 1, type_of<Total>()),
                kIsLocated ? detail::array_of_one(index) : par_array{}};
    }

    auto result() const {
        if constexpr (kIsLocated) {
            return located<Total>{static_cast<Total>(total), index};
        } else {
            return static_cast<Total>(total);
        }
    }

    // The identity of a minimum of bools is 255.
    std::conditional_t<std::is_same_v<Total, bool>, uint8_t, Total> total = 0;
    int64_t index = 0;
};

inline grid<1> as_grid(Call& call, const indices& domain) {
    return grid<1>(detail::size_of_first(call, domain));
}
template <size_t kRank>
grid<kRank> as_grid(Call& /*call*/, const grid<kRank>& domain) {
    return domain;
}

template <size_t>
using TracedIndex = traced<int64_t>;

// Calls the body in the current trace, and gives its results as a tuple.
template <class Body, size_t... kDimensions>
auto call_body(const Body& body, std::index_sequence<kDimensions...> /*dimensions*/) {
    constexpr bool kIsGeneric = std::is_invocable_v<const Body&, TracedIndex<kDimensions>...>;
    static_assert(kIsGeneric,
                  "libpar: the body of a forall is a lambda with an auto parameter for each dimension. It is "
                  "not mutable, and reaches memory by capturing par::indexed and par::writable, not "
                  "pointers. par::for_each runs other code, on the host");
    [[maybe_unused]] const Trace& trace = Trace::current();
    if constexpr (!kIsGeneric) {
        return std::tuple<>();
    } else if constexpr (std::is_void_v<std::invoke_result_t<const Body&, TracedIndex<kDimensions>...>>) {
        body(TracedIndex<kDimensions>(trace.name('i', kDimensions))...);
        return std::tuple<>();
    } else {
        return detail::as_tuple(body(TracedIndex<kDimensions>(trace.name('i', kDimensions))...));
    }
}

template <size_t kRank, class Body, class... Reductions>
void run_forall(Call& call, const grid<kRank>& space, const Body& body, Reductions&... reductions) {
    const auto record = [&](Trace& trace) {
        const auto add_results = [&](const auto&... value) {
            const std::array<Symbol, sizeof...(Reductions)> results = {
                detail::part_of(detail::convert<typename Reductions::Total>(value))...};
            trace.add_results(results.data(), results.size());
        };
        std::apply(add_results, detail::call_body(body, std::make_index_sequence<kRank>()));
    };
    Captured tables;
    const Operator op = detail::trace_repeatably(call, record, &tables);
    const size_t in_count = tables.count - tables.output_count;
    const std::array<par_reduction, sizeof...(Reductions)> list = {reductions.native()...};
    call.finish(par_forall(call.context, space.extents.data(), kRank, static_cast<par_layout>(space.order),
                           tables.arrays.data(), in_count, tables.arrays.data() + in_count,
                           tables.output_count, op.get(), list.data(), list.size()));
}

template <class... Ops, size_t kRank, class Body, class... Values>
auto forall_giving(Call& call, const grid<kRank>& space, const Body& body,
                   const std::tuple<Values...>* /*values*/) {
    static_assert(sizeof...(Ops) == sizeof...(Values),
                  "libpar: the body of a forall returns one value for each reduction that follows it, such "
                  "as std::plus<>()");
    if constexpr (sizeof...(Ops) == sizeof...(Values)) {
        std::tuple<Reduction<Ops, number_t<Values>>...> reductions;
        const auto run = [&](auto&... each) {
            detail::run_forall(call, space, body, each...);
            if constexpr (sizeof...(Ops) == 1) return (each.result(), ...);
            if constexpr (sizeof...(Ops) > 1) return std::make_tuple(each.result()...);
        };
        return std::apply(run, reductions);
    }
}

}  // namespace detail

// Runs body(i) for each of par::indices(size), or body(i0, i1) for each cell of a par::grid, in any order.
// The body is traced, and reaches ranges by capturing par::indexed and par::writable. It returns a value for
// each reduction, and the call returns their totals: one, or a tuple.
template <class Domain, class Body, class... Reductions>
auto forall(const policy& where, const Domain& domain, const Body& body, Reductions... /*reductions*/) {
    constexpr bool kIsDomain = std::is_same_v<Domain, indices> || detail::kIsGrid<Domain>;
    static_assert(kIsDomain, "libpar: a forall runs over par::indices(size) or a par::grid");
    if constexpr (kIsDomain) {
        detail::Call call("par::forall", where);
        const auto space = detail::as_grid(call, domain);
        using Values = decltype(detail::call_body(
            body, std::make_index_sequence<std::tuple_size_v<decltype(space.extents)>>()));
        return detail::forall_giving<Reductions...>(call, space, body, static_cast<Values*>(nullptr));
    }
}
PAR_DETAIL_OPTIONAL_POLICY(forall)

}  // namespace par
