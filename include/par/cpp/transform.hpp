// Elementwise algorithms: transform, adjacent_difference and for_each.
#pragma once

#include "par/cpp/detail/arguments.hpp"
#include "par/cpp/detail/map.hpp"

namespace par {
namespace detail {

template <class Out, class F, class... Inputs>
void transform_over(Call& call, const Shape& shape, Out& out, F& function, const Inputs&... inputs) {
    using Value = ComputedAs<ValueOf<Out>>;
    // Only an expression can give a bool something other than 0 or 1.
    constexpr bool kTestsResults =
        std::is_same_v<F, expression> && std::is_same_v<Value, bool> && !kIsLazy<Out>;
    if constexpr (!kTestsResults) require_result<Value, F>();
    require_writable<Out>();
    const par_array array = kTestsResults ? detail::results_output(out) : detail::column_of(out);
    const Domain domain = domain_of(array.size, array, shape);
    if constexpr (kIsPlain<Value>) {
        const auto map = make_map<Value>(call, domain, function, inputs...);
        const par_array* in = map.inputs();
        call.finish(shape.rank == 0 ? par_transform(call.context, in, map.input_count(), array, map.op)
                                    : par_transform_shaped(call.context, shape.extents.data(), shape.rank,
                                                           static_cast<par_layout>(shape.order), in,
                                                           map.input_count(), array, map.op));
    } else {
        const ConcreteMap<Value, false, F, Inputs...> map(call, domain, function, inputs...);
        const Strided<Value> elements = OnHost<Value>(call, view<Value>(array)).elements();
        call.for_ranges(array.size, 0, [&](size_t first, size_t count) {
            for (size_t j = first; j < first + count; ++j) elements[j] = map.at(j);
        });
    }
}

template <size_t kRank>
Shape shape_of(Call& call, const grid<kRank>& space, size_t size) {
    Shape shape = {{}, kRank, space.order};
    size_t cells = 1;
    bool overflows = false;
    for (size_t dimension = 0; dimension < kRank; ++dimension) {
        shape.extents[dimension] = space.extents[dimension];
        overflows = __builtin_mul_overflow(cells, space.extents[dimension], &cells) || overflows;
    }
    if (cells != size || (overflows && size != 0))
        call.reject("the output has ", size, " elements, which is not the grid's number");
    return shape;
}

template <class... Arguments, size_t kRank, size_t... kDimensions>
void transform_grid(Call& call, const grid<kRank>& space, std::index_sequence<kDimensions...> /*dimensions*/,
                    Arguments&... arguments) {
    const auto work = [&](auto& out, auto& function, const auto&... inputs) {
        auto&& own = detail::callable(function);
        detail::transform_over(call, detail::shape_of(call, space, detail::array_of(out).size), out, own,
                               Coordinate{kDimensions}..., inputs...);
    };
    detail::with_last_first<2>(work, arguments...);
}

template <class T>
inline constexpr bool kIsGrid = false;
template <size_t kRank>
inline constexpr bool kIsGrid<grid<kRank>> = true;

template <class T, class F>
void for_each_element(Call& call, view<T> range, F& function) {
    const OnHost<T> on_host(call, range);
    const auto visit = [&function](const auto& elements, size_t count) {
        Local<F> local = function;
        for (size_t j = 0; j < count; ++j) detail::invoke(local, elements[j]);
    };
    call.for_ranges(range.size(), 0, [&](size_t first, size_t count) {
        const Strided<T> elements = on_host.elements().from(first);
        // A plain pointer lets the compiler vectorise.
        elements.is_packed() ? visit(std::addressof(elements[0]), count) : visit(elements, count);
    });
    on_host.write_back();
}

}  // namespace detail

// transform(inputs..., out, function): out[i] = function(inputs[i]...), converted to the output's type.
// An input is a range, par::indices or par::indexed; the first may be a par::grid. `out` may be exactly one
// of the ranges.
template <class First, class... Rest>
void transform(const policy& where, First&& first, Rest&&... rest) {
    detail::Call call("par::transform", where);
    if constexpr (detail::kIsGrid<detail::Bare<First>>) {
        constexpr size_t kRank = std::tuple_size_v<decltype(first.extents)>;
        detail::transform_grid(call, first, std::make_index_sequence<kRank>(), rest...);
    } else {
        const auto work = [&](auto& out, auto& function, const auto&... inputs) {
            auto&& own = detail::callable(function);
            detail::transform_over(call, {}, out, own, inputs...);
        };
        detail::with_last_first<2>(work, first, rest...);
    }
}
PAR_DETAIL_OPTIONAL_POLICY(transform)

// out[0] = in[0], and out[i] = op(in[i], in[i - 1]). `out` may be exactly `in`.
template <class In, class Out, class Op = std::minus<>>
void adjacent_difference(const policy& where, const In& in, Out&& out, [[maybe_unused]] Op op = {}) {
    detail::Call call("par::adjacent_difference", where);
    const par_array results = detail::results_output(out);
    if constexpr (std::is_same_v<Op, std::minus<>>) {
        call.finish(par_adjacent_difference(call.context, detail::numbers(in), results, nullptr));
    } else {
        static_assert(!std::is_same_v<In, indices>,
                      "libpar: the differences of par::indices need no operator");
        const auto& input = detail::as_input(in);
        const auto map = detail::make_map<detail::ComputedAs<detail::ValueOf<Out>>>(call, {results.size}, op,
                                                                                    input, input);
        if (map.input_count() != map.arrays.count) call.reject("this operator cannot use a captured table");
        call.finish(par_adjacent_difference(call.context, detail::numbers(in), results, map.op));
    }
}
PAR_DETAIL_OPTIONAL_POLICY(adjacent_difference)

// Calls function(element), in any order, for each element of a range or of par::indices(size). It is called
// for its effects, so it is never traced, and runs on the host. par::forall is for any backend.
template <class Range, class F>
void for_each(const policy& where, Range&& range, F function) {
    detail::Call call("par::for_each", where);
    constexpr bool kIsIndices = std::is_same_v<detail::Bare<Range>, indices>;
    static_assert(kIsIndices || !detail::kIsLazy<Range>,
                  "libpar: a lazy view's elements have no address; use par::transform");
    constexpr bool kIsCallable =
        std::is_invocable_v<F&, std::conditional_t<kIsIndices, int64_t, detail::ElementOf<Range>&>>;
    static_assert(kIsCallable, "libpar: the function cannot be called with an element of the range");
    if constexpr (kIsCallable && kIsIndices) {
        call.for_ranges(detail::size_of_first(call, range), 0, [&](size_t first, size_t count) {
            detail::Local<F> local = function;
            for (size_t j = first; j < first + count; ++j) detail::invoke(local, static_cast<int64_t>(j));
        });
    } else if constexpr (kIsCallable) {
        detail::for_each_element(call, view<detail::ElementOf<Range>>(detail::array_of(range)), function);
    }
}
PAR_DETAIL_OPTIONAL_POLICY(for_each)

}  // namespace par
