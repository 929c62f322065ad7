// Converts the function of a transform, transform_reduce or selection to a par_op and its input arrays.
#pragma once

#include <atomic>
#include <tuple>

#include "par/cpp/detail/sources.hpp"
#include "par/cpp/detail/standard_operators.hpp"

namespace par::detail {

template <class... Inputs>
using ArraysFor = Arrays<(kColumnsIn<Inputs> + ... + 0)>;

template <class... Inputs>
struct Map {
    ArraysFor<Inputs...> arrays;
    Operator owned;
    const par_op* op = nullptr;

    const par_array* inputs() const { return arrays.list.data(); }
    size_t input_count() const { return arrays.count; }

    void hold(Operator made) {
        owned = std::move(made);
        op = owned.get();
    }
};

// A traced lambda's captured tables follow its arguments.
template <class... Inputs>
struct TracedMap : Map<Inputs...> {
    const par_array* inputs() const { return captured_count != 0 ? all.data() : this->arrays.list.data(); }
    size_t input_count() const { return this->arrays.count + captured_count; }

    void add(const Call& call, const Captured& tables) {
        if (tables.count == 0) return;
        if (tables.output_count != 0)
            fail(PAR_ERROR_EXPRESSION, call.name, ": only the body of par::forall can store");
        all = Storage<par_array>(this->arrays.count + tables.count);
        for (size_t k = 0; k < this->arrays.count; ++k) all.data()[k] = this->arrays.list.data()[k];
        std::memcpy(all.data() + this->arrays.count, tables.arrays.data(), tables.count * sizeof(par_array));
        captured_count = tables.count;
    }

    Storage<par_array> all;
    size_t captured_count = 0;
};

template <class Out>
inline constexpr bool kIsTracedResult = kIsNumber<Out>;
template <class... Members>
inline constexpr bool kIsTracedResult<Row<Members...>> =
    ((kIsNumber<Members> || std::is_same_v<Members, discard_t>)&&...);

// It has the conversions that a traced<T> refuses.
template <class Traced>
struct Refused {};
template <class T>
struct Refused<traced<T>> {
    template <class To, If<std::is_same_v<To, long double> || kIsPlainIndex<T, To>> = 0>
    operator To() const;
};

// clang instantiates the body of [](auto x, size_t i) before it finds that conversion refused. Nothing is
// deduced from braces, so this finds such a parameter first.
template <class F, class Before, class Input, class After, class = void>
inline constexpr bool kTakesRefused = false;
template <class F, class... Before, class Input, class... After>
inline constexpr bool kTakesRefused<
    F, std::tuple<Before...>, Input, std::tuple<After...>,
    std::void_t<decltype(std::declval<F&>()(std::declval<typename Kind<Before>::Concrete>()...,
                                            {Refused<typename Kind<Input>::Traced>()},
                                            std::declval<typename Kind<After>::Concrete>()...))>> = true;

template <class F, class Before, class After>
inline constexpr bool kTakesAnyRefused = false;
template <class F, class... Before, class Input, class... After>
inline constexpr bool kTakesAnyRefused<F, std::tuple<Before...>, std::tuple<Input, After...>> =
    kTakesRefused<F, std::tuple<Before...>, Input, std::tuple<After...>> ||
    kTakesAnyRefused<F, std::tuple<Before..., Input>, std::tuple<After...>>;

// std::is_invocable instantiates a generic lambda's body, which may be a hard error for traced arguments. So
// it is asked only if all types are traceable.
template <class Out, class F, class... Inputs>
constexpr bool is_traced() {
    if constexpr (!kIsTracedResult<Out> || !(Kind<Inputs>::kIsTraceable && ...)) {
        return false;
    } else {
        constexpr bool kIsConcrete =
            kTakesAnyRefused<Bare<Traceable<F>>, std::tuple<>, std::tuple<Inputs...>>;
        return std::conjunction_v<std::bool_constant<!kIsConcrete>,
                                  std::is_invocable<Traceable<F>&, const typename Kind<Inputs>::Traced&...>>;
    }
}

template <class Result>
inline constexpr bool kIsExpressionResult = kIsNumber<Result> && !std::is_same_v<Result, bool>;
template <class... Members>
inline constexpr bool kIsExpressionResult<Row<Members...>> =
    ((kIsExpressionResult<Members> || std::is_same_v<Members, discard_t>)&&...);

template <class Result, class F>
void require_result() {
    static_assert(!std::is_same_v<F, expression> || kIsExpressionResult<Result>,
                  "libpar: a par::expression's result must be a number, and not a bool");
}

template <class Total, class Value>
void require_room() {
    if constexpr (kIsInteger<Total> && !std::is_same_v<Total, bool> && std::is_arithmetic_v<Value>) {
        static_assert(!std::is_floating_point_v<Value>,
                      "libpar: an integer initial value would truncate each element; write 0.0 or 0.0F");
        static_assert(
            std::is_floating_point_v<Value> || sizeof(Total) == sizeof(int64_t) ||
                std::numeric_limits<Value>::digits <= std::numeric_limits<Total>::digits,
            "libpar: the initial value is narrower than the elements, and would truncate each; give it their "
            "type, as in int64_t{0}");
    }
}

template <class Total, class F, class... Arguments>
void require_room_for_call() {
    if constexpr (std::is_invocable_v<F&, Arguments...>)
        require_room<Total, number_t<std::invoke_result_t<F&, Arguments...>>>();
}

template <class Total, class F, class... Inputs>
void require_room_for_results() {
    if constexpr (is_traced<Total, F, Inputs...>()) {
        require_room_for_call<Total, Traceable<F>, const typename Kind<Inputs>::Traced&...>();
    } else {
        require_room_for_call<Total, F, typename Kind<Inputs>::Concrete...>();
    }
}

template <class F, class... Arguments>
constexpr bool is_stateless_for(const std::tuple<Arguments...>* /*arguments*/) {
    if constexpr (std::is_empty_v<F>) {
        return true;
    } else {
        return std::is_invocable_v<const F&, const Arguments&...>;
    }
}

// Converts what a traced lambda returns to `Result`, and makes that the trace's result.
template <class Result>
struct ResultWriter {
    template <class Given>
    static constexpr bool kTakes = kIsOperand<Given>;

    template <class Given>
    static Symbol symbol_of(const Given& given) {
        if constexpr (std::is_same_v<Result, discard_t>) {
            return detail::part_of(given);
        } else {
            return detail::part_of(detail::convert<Result>(given));
        }
    }

    template <class Given>
    static void write(Trace& trace, const Given& given) {
        const Symbol result = symbol_of(given);
        trace.add_results(&result, 1);
    }
};

template <class... Members>
struct ResultWriter<Row<Members...>> {
    template <class Given>
    static constexpr bool kTakes = kHasWidth<Given, sizeof...(Members)>;

    template <class Given>
    static void write(Trace& trace, const Given& given) {
        const auto write_all = [&](const auto&... member) {
            const Symbol results[] = {ResultWriter<Members>::symbol_of(member)...};
            trace.add_results(results, sizeof...(Members));
        };
        std::apply(write_all, given);
    }
};

// With this many traces, even a lambda that tosses a coin all but surely differs in one.
inline constexpr int kTracesOfFirstCall = 32;

// One trace stands for all elements. So a function's first use traces it again and again, to catch one that
// draws random numbers or counts its calls. record(trace) calls it.
template <class Record>
Operator trace_repeatably(const Call& call, const Record& record, Captured* captured) {
    static std::atomic<bool> is_repeatable{false};
    Trace first;
    record(first);
    for (int traces = 1; traces < kTracesOfFirstCall && !is_repeatable; ++traces) {
        Trace again;
        again.is_trial = traces + 1 == kTracesOfFirstCall;
        record(again);
        if (!again.is_trial) first.require_same(again);
    }
    if (!is_repeatable) is_repeatable = true;
    return first.to_operator(call.name, captured);
}

// arguments_in(trace) gives a tuple of the function's traced arguments.
template <class Result, class F, class MakeArguments>
Operator trace_function(const Call& call, F& function, Captured* captured,
                        const MakeArguments& arguments_in) {
    using Arguments = const std::invoke_result_t<MakeArguments, Trace&>;
    auto&& generic = detail::traceable(function);
    static_assert(
        detail::is_stateless_for<Bare<decltype(generic)>>(static_cast<Arguments*>(nullptr)),
        "libpar: a traced lambda runs once for all elements, so it cannot be mutable; make its call "
        "const, and count with par::indices");
    constexpr bool kGivesNumber = ResultWriter<Result>::template kTakes<
        Bare<decltype(std::apply(generic, std::declval<Arguments&>()))>>;
    static_assert(
        kGivesNumber,
        "libpar: a traced lambda must return one number, or a tuple with one for each column of the output");
    if constexpr (kGivesNumber) {
        const auto record = [&](Trace& trace) {
            Arguments arguments = arguments_in(trace);
            ResultWriter<Result>::write(trace, std::apply(generic, arguments));
        };
        return detail::trace_repeatably(call, record, captured);
    } else {
        return nullptr;
    }
}

template <class Out, class F, class... Arguments>
constexpr bool gives() {
    constexpr bool kIsCallable = std::is_invocable_v<F&, Arguments...>;
    static_assert(kIsCallable, "libpar: the function cannot be called with one element of each input");
    if constexpr (kIsCallable) {
        constexpr bool kConverts = std::is_constructible_v<Out, std::invoke_result_t<F&, Arguments...>>;
        static_assert(kConverts, "libpar: the function's result cannot be converted to the output's type");
        return kConverts;
    } else {
        return false;
    }
}

// A copy of a small function lets the compiler keep its captures in registers.
inline constexpr size_t kLargestCopiedFunction = 128;

template <class F>
using Local =
    std::conditional_t<std::is_trivially_copy_constructible_v<F> && sizeof(F) <= kLargestCopiedFunction, F,
                       F&>;

// Applies an untraced function on the host. With kHasBlocks it is a C map callback, which libpar calls on
// packed blocks of elements; without, the caller asks for single elements.
template <class Out, bool kHasBlocks, class F, class... Inputs>
class ConcreteMap : public Map<Inputs...> {
public:
    ConcreteMap(Call& call, const Domain& domain, F& function, const Inputs&... inputs)
        : call_(call),
          function_(function),
          row_(domain.shape.rank > 1 ? domain.shape.extents[domain.shape.fastest()] : 0),
          sources_{Kind<Inputs>::template source<kHasBlocks>(call, inputs, domain, this->arrays)...} {
        if constexpr (kHasBlocks) {
            this->hold(make_operator(par_op_map_callback, map_block, static_cast<void*>(this),
                                     this->arrays.types.data(), this->arrays.columns, column_type_of<Out>()));
        }
    }
    ConcreteMap(const ConcreteMap&) = delete;
    ConcreteMap& operator=(const ConcreteMap&) = delete;

    // This is valid only if kHasBlocks is false.
    Out at(size_t position) const {
        const Run run = {nullptr, 0, position};
        return std::apply([&](const auto&... source) { return element(function_, 0, source.read(run)...); },
                          sources_);
    }

private:
    template <class... Readers>
    static Out element(F& function, [[maybe_unused]] size_t index, const Readers&... readers) {
        if constexpr (gives<Out, F, typename Kind<Inputs>::Concrete...>()) {
            return static_cast<Out>(detail::invoke(function, readers[index]...));
        } else {
            std::terminate();
        }
    }

    template <class... Readers>
    static void map_run(Local<F> function, Out* out, size_t count, Readers... readers) {
        for (size_t j = 0; j < count; ++j) {
            Out value = element(function, j, readers...);  // out[j] may be one of its arguments
            ::new (static_cast<void*>(out + j)) Out(std::move(value));
        }
    }

    static int32_t map_block(void* user, const void* const* in, void* out, size_t first, size_t count) {
        const ConcreteMap& self = *static_cast<const ConcreteMap*>(user);
        return self.call_.guard([&] {
            for (Run run = {in, 0, first}; run.offset < count;) {
                size_t length = count - run.offset;
                if (self.row_ != 0) length = par::min(length, self.row_ - run.position % self.row_);
                const auto map = [&](const auto&... source) {
                    map_run(self.function_, static_cast<Out*>(out) + run.offset, length, source.read(run)...);
                };
                std::apply(map, self.sources_);
                run = {in, run.offset + length, run.position + length};
            }
        });
    }

    template <class Input>
    using Source =
        decltype(Kind<Input>::template source<kHasBlocks>(std::declval<Call&>(), std::declval<const Input&>(),
                                                          Domain(), std::declval<ArraysFor<Inputs...>&>()));

    Call& call_;
    F& function_;
    size_t row_;  // It is the extent of a grid's fastest dimension, or 0 without a grid.
    std::tuple<Source<Inputs>...> sources_;
};

template <class Out, class F, class... Inputs>
constexpr int32_t builtin_map() {
    const bool takes_two_outs = sizeof...(Inputs) == 2 && (std::is_same_v<Inputs, view<const Out>> && ...);
    return takes_two_outs ? builtin_for<F, Out>() : 0;
}

// Chooses a built-in, an expression, a trace or a host callback. `Out` must satisfy kIsPlain, and `call` and
// `function` must outlive the result.
template <class Out, class F, class... Inputs>
[[gnu::abi_tag("kernel")]] auto make_map(Call& call, const Domain& domain, F& function,
                                         const Inputs&... inputs) {
    constexpr int32_t kBuiltin = builtin_map<Out, F, Inputs...>();
    constexpr bool kIsText = std::is_same_v<F, expression>;
    if constexpr (kBuiltin != 0 || kIsText || is_traced<Out, F, Inputs...>()) {
        TracedMap<Inputs...> map;
        (Kind<Inputs>::pass(call, inputs, domain, map.arrays), ...);
        if constexpr (kBuiltin != 0) {
            map.op = par_op_builtin(kBuiltin);
        } else if constexpr (kIsText) {
            map.op = function.native();
        } else {
            Captured tables;
            map.hold(trace_function<Out>(call, function, &tables, [&]([[maybe_unused]] Trace& trace) {
                // Braces guarantee left-to-right evaluation, which numbers the parameters in order.
                return std::tuple<typename Kind<Inputs>::Traced...>{Kind<Inputs>::trace(trace, inputs)...};
            }));
            map.add(call, tables);
        }
        return map;
    } else {
        return ConcreteMap<Out, true, F, Inputs...>(call, domain, function, inputs...);
    }
}

}  // namespace par::detail
