// Reduces. The result, and every partial result, has the type of `init`, or else the elements', which is
// widened if it is an integer narrower than int. The operator need only be associative.
#pragma once

#include "par/cpp/detail/arguments.hpp"
#include "par/cpp/detail/object_fold.hpp"
#include "par/cpp/lazy.hpp"
#include "par/reduce.h"

namespace par {
namespace detail {

template <class Op, class... Members, size_t... kColumns>
auto default_totals(Row<Members...>* row, std::index_sequence<kColumns...> columns);

// Without an initial value, integers narrower than int are summed in 64 bits, as in NumPy. So are they folded
// by an expression or generic lambda, which may be a sum. Any other operator gives its own result's type.
template <class Value, class Op>
auto default_total() {
    using Wide = std::conditional_t<std::is_signed_v<Value>, int64_t, uint64_t>;
    // NOLINTBEGIN(bugprone-branch-clone): the later conditions may not compile unless the earlier are false
    if constexpr (kIsRow<Value>) {
        return detail::default_totals<Op>(static_cast<Value*>(nullptr),
                                          std::make_index_sequence<ElementTraits<Value>::kWidth>());
    } else if constexpr (!std::is_integral_v<Value> || sizeof(Value) >= sizeof(int)) {
        return static_cast<ComputedAs<Value>*>(nullptr);
    } else if constexpr (kIsOneOf<Op, std::plus<>, std::multiplies<>>) {
        return static_cast<Wide*>(nullptr);
    } else if constexpr (std::is_same_v<Value, bool> ||
                         kIsOneOf<Op, minimum, maximum, std::bit_and<>, std::bit_or<>, std::bit_xor<>>) {
        return static_cast<Value*>(nullptr);
    } else if constexpr (std::is_same_v<Op, expression> ||
                         is_traced<Value, Op, view<const Value>, view<const Value>>()) {
        return static_cast<Wide*>(nullptr);
    } else {
        using Result = Bare<std::invoke_result_t<Op&, Value&, const Value&>>;
        return static_cast<std::conditional_t<std::is_integral_v<Result> && (sizeof(Result) > sizeof(Value)),
                                              Result, Value>*>(nullptr);
    }
    // NOLINTEND(bugprone-branch-clone)
}

template <class Value, class Op>
using DefaultTotal = std::remove_pointer_t<decltype(default_total<Value, Op>())>;

// An operator on whole tuples may be a sum in any column, as an expression may.
template <class Op, size_t kColumn>
auto operator_of_column() {
    if constexpr (kIsTupleLike<Op>) {
        return static_cast<std::tuple_element_t<kColumn, Op>*>(nullptr);
    } else {
        return static_cast<std::conditional_t<builtin_for<Op, int>() != 0, Op, expression>*>(nullptr);
    }
}

template <class Op, class... Members, size_t... kColumns>
auto default_totals(Row<Members...>* /*row*/, std::index_sequence<kColumns...> /*columns*/) {
    return static_cast<
        Row<DefaultTotal<Members, std::remove_pointer_t<decltype(operator_of_column<Op, kColumns>())>>...>*>(
        nullptr);
}

template <class... Totals, class... Members>
void require_room_in_columns(const Row<Totals...>* /*totals*/, const Row<Members...>* /*elements*/) {
    static_assert(sizeof...(Totals) == sizeof...(Members),
                  "libpar: the initial value needs a member for each column");
    if constexpr (sizeof...(Totals) == sizeof...(Members)) (require_room<Totals, ComputedAs<Members>>(), ...);
}

// Calls one of the C API's reduces.
template <class Total, class Op, class Init, class Native>
SeenAs<Total> reduce_with(Call& call, Op& op, const Init& init, const Native& native) {
    Fold<Total, Op> fold(call, op, init);
    if constexpr (kIsRow<Total>) {
        Total result;
        const auto columns = detail::columns_of(&result, 1);
        const par_view out = zip_of(columns.data(), columns.size());
        call.finish(native(view_array(out, 1), fold.op(), fold.init()));
        return Total::unpack(&result);
    } else {
        alignas(Total) std::byte result[sizeof(Total)];
        call.finish(native(host_array(result, 1, column_type_of<Total>()), fold.op(), fold.init()));
        return *std::launder(reinterpret_cast<Total*>(result));
    }
}

// `native` is par_transform_reduce without its context.
template <class Total, class Init, class Op, class F, class Native, class... Inputs>
SeenAs<Total> reduce_plain_map(Call& call, const Init& init, Op& op, F& function, const Native& native,
                               const Inputs&... inputs) {
    require_result<Total, F>();
    require_room_for_results<Total, F, Inputs...>();
    const Domain domain = {detail::size_of_first(call, inputs...)};
    const auto map = make_map<ComputedAs<Total>>(call, domain, function, inputs...);
    return reduce_with<Total>(call, op, init, [&](par_array out, const par_op* combine, const void* first) {
        return native(domain.size, map.inputs(), map.input_count(), out, map.op, combine, first);
    });
}

template <class Total, class Init, class Op, class F, class... Inputs>
Total reduce_mapped(Call& call, const Init& init, Op& op, F& function, const Inputs&... inputs) {
    if constexpr (kIsPlain<Total>) {
        const auto native = [&](const auto&... arguments) {
            return par_transform_reduce(call.context, arguments...);
        };
        return reduce_plain_map<Total>(call, init, op, function, native, inputs...);
    } else {
        require_result<Total, F>();
        const Domain domain = {detail::size_of_first(call, inputs...)};
        const ConcreteMap<Total, false, F, Inputs...> map(call, domain, function, inputs...);
        const auto element = [&](size_t position) { return map.at(position); };
        return ObjectFold<Total, Op, decltype(element)>(call, domain.size, op, element)
            .reduce(first_value<Total>(init));
    }
}

template <class Total, class Range, class Init, class Op>
SeenAs<Total> reduce_range(const policy& where, const Range& range, const Init& init, Op& op) {
    Call call("par::reduce", where);
    using Value = ValueOf<const Range>;
    if constexpr (!kIsRange<const Range>) {
        detail::array_of(range);  // Its static_assert reports the mistake.
        std::terminate();
    } else if constexpr (kIsPlain<Total> && kAccumulates<Value, Total>) {
        return reduce_with<Total>(
            call, op, init, [&](par_array out, const par_op* combine, const void* first) {
                return par_reduce(call.context, detail::column_of(range), out, combine, first);
            });
    } else {
        constexpr bool kConverts = std::is_convertible_v<const Value&, Total>;
        static_assert(
            kConverts,
            "libpar: the elements cannot be converted to the initial value's type; use par::field or "
            "par::transform_reduce");
        if constexpr (kConverts) {
            auto identity = [](const auto& element) -> const auto& { return element; };
            return reduce_mapped<Total>(call, init, op, identity, detail::as_input(range));
        } else {
            std::terminate();
        }
    }
}

// reduce(a null pointer to the accumulator's type) does the work. A tuple is accumulated as a row.
template <class Range, class Init, class Reduce>
Init reduce_as_init(const Reduce& reduce) {
    using Value = ValueOf<const Range>;
    if constexpr (kIsRow<Value>) {
        using Total = typename RowFor<Init, Bare>::Type;
        require_room_in_columns(static_cast<Total*>(nullptr), static_cast<Value*>(nullptr));
        return std::apply([](const auto&... member) { return Init{member...}; },
                          reduce(static_cast<Total*>(nullptr)));
    } else {
        require_room<Init, ComputedAs<Value>>();
        return reduce(static_cast<Init*>(nullptr));
    }
}

}  // namespace detail

// init OP range[0] OP range[1] ...
template <class Range, class Init, class Op>
Init reduce(const policy& where, const Range& range, const Init& init, Op op) {
    return detail::reduce_as_init<Range, Init>([&](auto* total) {
        return detail::reduce_range<std::remove_pointer_t<decltype(total)>>(where, range, init, op);
    });
}

// The last argument is the initial value of a sum, or an operator. With no elements and no initial value, a
// built-in gives its identity, and any other operator is an error.
template <class Range, class Last>
auto reduce(const policy& where, const Range& range,
            Last init_or_op) {  // NOLINT(performance-unnecessary-value-param)
    using Value = detail::ValueOf<const Range>;
    if constexpr (detail::is_operator<Last, Value>()) {
        return detail::reduce_range<detail::DefaultTotal<Value, Last>>(where, range, detail::NoInit(),
                                                                       init_or_op);
    } else {
        return par::reduce(where, range, init_or_op, std::plus<>());
    }
}

template <class Range>
auto reduce(const policy& where, const Range& range) {
    return par::reduce(where, range,
                       detail::SeenAs<detail::DefaultTotal<detail::ValueOf<const Range>, std::plus<>>>(),
                       std::plus<>());
}
PAR_DETAIL_OPTIONAL_POLICY(reduce)

// transform_reduce(inputs..., init, op, function): reduces function(inputs[i]...), without storing it.
template <class First, class... Rest>
auto transform_reduce(const policy& where, First&& first, Rest&&... rest) {
    detail::Call call("par::transform_reduce", where);
    const auto work = [&](const auto& init, auto& op, auto& function, const auto&... inputs) {
        if constexpr (detail::kIsTupleLike<detail::Bare<decltype(op)>>) {
            return par::reduce(where, par::map(inputs..., function), init, op);
        } else {
            auto&& own_op = detail::callable(op);
            auto&& own_function = detail::callable(function);
            return detail::reduce_mapped<detail::Bare<decltype(init)>>(call, init, own_op, own_function,
                                                                       inputs...);
        }
    };
    static_assert(sizeof...(Rest) >= 3,
                  "libpar: transform_reduce takes inputs, an initial value, an operator and a function");
    if constexpr (sizeof...(Rest) >= 3) return detail::with_last_first<3>(work, first, rest...);
}
PAR_DETAIL_OPTIONAL_POLICY(transform_reduce)

// count_if(inputs..., test) counts the indices i for which test(inputs[i]...) is true.
template <class First, class... Rest>
size_t count_if(const policy& where, First&& first, Rest&&... rest) {
    detail::Call call("par::count_if", where);
    const auto work = [&](auto& test, const auto&... inputs) {
        static_assert(!std::is_same_v<detail::Bare<decltype(test)>, expression>,
                      "libpar: count_if takes a lambda; sum an expression with par::transform_reduce");
        auto&& own = detail::callable(test);
        const detail::Domain domain = {detail::size_of_first(call, inputs...)};
        const auto map = detail::make_map<bool>(call, domain, own, inputs...);
        size_t count = 0;
        call.finish(par_transform_reduce(call.context, domain.size, map.inputs(), map.input_count(),
                                         detail::array_of_one(count), map.op, PAR_SUM, nullptr));
        return count;
    };
    return detail::with_last_first<1>(work, first, rest...);
}
PAR_DETAIL_OPTIONAL_POLICY(count_if)

}  // namespace par
