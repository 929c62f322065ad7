// Converts the operator and initial value of a scan or reduce to the C API's forms.
#pragma once

#include "par/cpp/detail/map.hpp"

namespace par::detail {

struct NoInit {};

// Gives an input of such elements, for its Kind.
template <class Value>
struct InputOf {
    using Type = view<const Value>;
};
template <class... Members>
struct InputOf<Row<Members...>> {
    using Type = lazy<Members...>;
};

template <class Total, class Op>
constexpr bool is_traced_combine() {
    using Input = typename InputOf<Total>::Type;
    return is_traced<Total, Op, Input, Input>();
}

// Tells an operator from an initial value, where an overload takes either.
template <class Argument, class Value>
constexpr bool is_operator() {
    if constexpr (kIsRow<Value> && kIsTupleLike<Argument>) {
        return !ElementTraits<Bare<std::tuple_element_t<0, Argument>>>::kIsKey;
    } else if constexpr (kIsRow<Value>) {
        return !std::is_same_v<Argument, NoInit>;
    } else if constexpr (std::is_same_v<Argument, expression> ||
                         is_traced_combine<ComputedAs<Value>, Argument>()) {
        return true;
    } else {
        return std::is_invocable_v<Argument&, Value&, const Value&>;
    }
}

// Applies an operator to each column of two tuples.
template <class Ops, class = std::make_index_sequence<std::tuple_size_v<Ops>>>
struct ColumnWise;
template <class Ops, size_t... kColumns>
struct ColumnWise<Ops, std::index_sequence<kColumns...>> {
    template <class Tuple>
    auto operator()(const Tuple& a, const Tuple& b) const -> decltype(std::make_tuple(detail::traceable(
        std::get<kColumns>(std::declval<Ops&>()))(std::get<kColumns>(a), std::get<kColumns>(b))...)) {
        Ops own = ops;
        return std::make_tuple(
            detail::traceable(std::get<kColumns>(own))(std::get<kColumns>(a), std::get<kColumns>(b))...);
    }

    Ops ops;
};

// A tuple of operators, or one built-in, becomes an operator on tuples.
template <class Op>
Op& on_whole(Op& op, const void* /*element*/) {
    return op;
}
template <class Op, class... Members>
decltype(auto) on_whole(Op& op, const Row<Members...>* /*element*/) {
    if constexpr (kIsTupleLike<Op>) {
        static_assert(kHasWidth<Op, sizeof...(Members)>,
                      "libpar: a tuple of operators needs one for each column");
        return ColumnWise<Op>{op};
    } else if constexpr (((builtin_for<Op, Members>() != 0) && ...)) {
        return ColumnWise<std::tuple<std::conditional_t<true, Op, Members>...>>{};
    } else {
        return (op);
    }
}

template <class Total, class Init>
std::optional<Total> first_value(const Init& init) {
    constexpr bool kConverts = std::is_constructible_v<Total, const Init&>;
    static_assert(kConverts || std::is_same_v<Init, NoInit>,
                  "libpar: the initial value cannot be converted to the output's type");
    if constexpr (kConverts && !std::is_same_v<Init, NoInit>) {
        return static_cast<Total>(init);
    } else {
        return std::nullopt;
    }
}

// Whether libpar can itself convert a Value to the accumulator's type.
template <class Value, class Total>
inline constexpr bool kAccumulates =
    std::is_same_v<Value, Total> ||
    (ElementTraits<Value>::kIsNumeric && ElementTraits<Total>::kIsNumeric && !std::is_same_v<Total, bool> &&
     ElementTraits<Value>::kWidth == ElementTraits<Total>::kWidth);

// The left operand is moved if the operator allows, so that a string may grow in place.
template <class Total, class Op>
Total combine(Op& op, Total& left, const Total& right) {
    if constexpr (kIsRow<Total>) {
        return detail::invoke(op, Total::unpack(&left), Total::unpack(&right));
    } else if constexpr (std::is_invocable_r_v<Total, Op&, Total, const Total&>) {
        return static_cast<Total>(detail::invoke(op, std::move(left), right));
    } else if constexpr (std::is_invocable_r_v<Total, Op&, Total&, const Total&>) {
        return static_cast<Total>(detail::invoke(op, left, right));
    } else {
        static_assert(kNever<Op>,
                      "libpar: the operator must take two values of the result's type, and give one");
        std::terminate();
    }
}

// Holds the par_op and initial value of one scan or reduce. `call` and `op` must outlive it.
template <class Stored, class Given>
class Fold {
    using Total = ComputedAs<Stored>;
    using Whole = decltype(detail::on_whole(std::declval<Given&>(), std::declval<Total*>()));
    using Op = std::remove_reference_t<Whole>;

public:
    template <class Init>
    Fold(Call& call, Given& op, const Init& init)
        : init_(first_value<Stored>(init)),
          call_(call),
          function_(detail::on_whole(op, static_cast<Total*>(nullptr))) {
        static_assert(kIsPlain<Total>, "libpar: this call's results must be trivially copyable");
        constexpr int32_t kBuiltin = builtin_for<Op, Total>();
        if constexpr (kBuiltin != 0) {
            owned_.reset(par_op_builtin(kBuiltin));
        } else if constexpr (std::is_same_v<Op, expression>) {
            require_result<Total, Op>();
        } else if constexpr (is_traced_combine<Total, Op>()) {
            owned_ = trace_function<Total>(call, function_, nullptr, [](Trace& trace) {
                using Operand = Kind<typename InputOf<Total>::Type>;
                return std::tuple<typename Operand::Traced, typename Operand::Traced>{
                    Operand::next_argument(trace), Operand::next_argument(trace)};
            });
            if constexpr (kIsAssumedAssociative<Bare<Op>>)
                owned_ = make_operator(par_op_assume_associative, owned_.get());
        } else {
            owned_ = make_operator(par_op_combine_callback, combine_block, static_cast<void*>(this),
                                   column_type_of<Total>());
        }
    }
    Fold(const Fold&) = delete;
    Fold& operator=(const Fold&) = delete;

    const par_op* op() const {
        if constexpr (std::is_same_v<Op, expression>) {
            return function_.native();
        } else {
            return owned_.get();
        }
    }

    const void* init() const { return init_ ? std::addressof(*init_) : nullptr; }

private:
    static void replace(void* place, const Total& value) { ::new (place) Total(value); }

    template <bool kIsScan>
    static void combine_run(Local<Op> op, void* total, const Total* in, Total* out, size_t count) {
        Total running = *static_cast<const Total*>(total);
        for (size_t j = 0; j < count; ++j) {
            replace(std::addressof(running), detail::combine<Total, Op>(op, running, in[j]));
            if constexpr (kIsScan) replace(out + j, running);
        }
        replace(total, running);
    }

    static int32_t combine_block(void* user, void* total, const void* in, void* out, size_t count) {
        Fold& self = *static_cast<Fold*>(user);
        return self.call_.guard([&] {
            const auto run = out != nullptr ? combine_run<true> : combine_run<false>;
            run(self.function_, total, static_cast<const Total*>(in), static_cast<Total*>(out), count);
        });
    }

    std::optional<Stored> init_;
    Call& call_;
    Whole function_;
    Operator owned_;
};

// A discarded column of the output is accumulated in the input's type.
template <class Out, class In>
struct TotalFor {
    using Type = Out;
};
template <class... Outs, class... Ins>
struct TotalFor<Row<Outs...>, Row<Ins...>> {
    static_assert(sizeof...(Outs) == sizeof...(Ins),
                  "libpar: input and output must have the same number of columns");
    using Type = Row<std::conditional_t<std::is_same_v<Outs, discard_t>, Ins, Outs>...>;
};

template <class Out, class In>
using TotalOf = typename TotalFor<ValueOf<Out>, ValueOf<In>>::Type;

// Checks that the input's elements can be accumulated in the element type of `Out`.
template <class Out, class In>
par_array folded_input(In& in) {
    static_assert(
        !kIsRange<In> || !kIsRange<Out> || kAccumulates<ValueOf<In>, TotalOf<Out, In>>,
        "libpar: input and output must have one type, or be numbers with an output that is not bool; "
        "par::transform converts");
    return detail::column_of(in);
}

// An exclusive scan with no initial value starts from zero.
template <class Out, class In, class Init>
decltype(auto) init_or_zero(const Init& init) {
    if constexpr (std::is_same_v<Init, NoInit>) {
        return TotalOf<Out, In>();
    } else {
        return (init);
    }
}

// Calls a scan or reduce of the C API as native(context, before..., out, op, init).
template <class In, class Out, class Op, class Init, class Native, class... Arrays>
void fold_into(Call& call, Out& out, Op& op, const Init& init, Native native, const Arrays&... before) {
    require_writable<Out>();
    Fold<TotalOf<Out, In>, Op> fold(call, op, init);
    call.finish(native(call.context, before..., detail::column_of(out), fold.op(), fold.init()));
}

}  // namespace par::detail
