// Lazy views: columns side by side, and columns that are computed as a call reads them. docs/views.md has the
// rules.
#pragma once

#include <vector>

#include "par/cpp/detail/arguments.hpp"
#include "par/cpp/detail/map.hpp"

namespace par {
namespace detail {

// A par_view, with all that it points to but the elements.
struct ViewNode {
    par_view view = zip_of(nullptr, 0);
    size_t size = PAR_ANY_SIZE;
    std::vector<par_array> columns;
    std::vector<par_type> types;
    std::vector<std::shared_ptr<const void>> kept;
};

}  // namespace detail

// Its copies share one description. It keeps its functions and constants, but not the ranges that it is made
// of.
template <class... Columns>
class lazy {
public:
    explicit lazy(std::shared_ptr<detail::ViewNode> node) {
        node->view.columns = node->columns.data();
        node->view.count = node->columns.size();
        node->view.types = node->types.data();
        node->view.type_count = node->types.size();
        node_ = std::move(node);
    }

    // Moving copies, so that no view is ever empty.
    lazy(const lazy&) = default;
    lazy& operator=(const lazy&) = default;

    // This is PAR_ANY_SIZE if it takes its size from what is beside it.
    size_t size() const noexcept { return node_->size; }
    par_array native() const noexcept { return detail::view_array(node_->view, node_->size); }

private:
    std::shared_ptr<const detail::ViewNode> node_;
};

namespace detail {

template <class Range, class Type = Bare<Range>>
struct LazyFor {
    using Columns = lazy<std::conditional_t<std::is_same_v<Type, discard_t>, discard_t, ElementOf<Range>>>;
};
template <class Range>
struct LazyFor<Range, indices> {
    using Columns = lazy<Computed<int64_t>>;
};
template <class Range, class... Own>
struct LazyFor<Range, lazy<Own...>> {
    using Columns = lazy<Own...>;
};

template <class... Lazies>
struct Joined;
template <class Lazy>
struct Joined<Lazy> {
    using Type = Lazy;
};
template <class... Left, class... Right, class... Rest>
struct Joined<lazy<Left...>, lazy<Right...>, Rest...> : Joined<lazy<Left..., Right...>, Rest...> {};

template <class... Ranges>
using Zipped = typename Joined<typename LazyFor<Ranges>::Columns...>::Type;

// Gives the range as an array that lasts as long as the node.
template <class Range>
par_array kept_in(ViewNode& node, Range& range) {
    if constexpr (std::is_same_v<Bare<Range>, discard_t>) {
        return {};
    } else if constexpr (kIsLazy<Range>) {
        const auto copy = std::make_shared<Bare<Range>>(range);
        node.kept.push_back(copy);
        return copy->native();
    } else {
        return with_bool_type<Range>(detail::input(range));
    }
}

template <class... Ranges>
std::shared_ptr<ViewNode> zip_node(Ranges&... ranges) {
    auto node = std::make_shared<ViewNode>();
    node->columns = {detail::kept_in(*node, ranges)...};
    for (const par_array& column : node->columns) {
        if (node->size == PAR_ANY_SIZE && column.type != 0) node->size = column.size;
    }
    return node;
}

// `Type` is a view that computes such elements.
template <class Value>
struct Computing {
    using Type = lazy<Computed<Value>>;
    static std::vector<par_type> types() { return {column_type_of<Value>()}; }
};
template <class... Members>
struct Computing<Row<Members...>> {
    using Type = lazy<Computed<Members>...>;
    static std::vector<par_type> types() { return {column_type_of<Members>()...}; }
};

// A tuple, pair or array stands for a row.
template <class Result, class = void>
struct ElementFor {
    using Type = Bare<Result>;
};
template <class T>
struct ElementFor<traced<T>> {
    using Type = T;
};
template <class T>
struct ElementFor<place<T>> {
    using Type = T;
};
template <class Member>
using MemberFor = typename ElementFor<Bare<Member>>::Type;
template <class Result>
struct ElementFor<Result, std::enable_if_t<kIsTupleLike<Result>>> : RowFor<Result, MemberFor> {};

template <class F, class... Inputs>
auto result_of_map() {
    if constexpr (std::is_same_v<F, expression>) {
        static_assert(kNever<F>, "libpar: name an expression's result types, as in par::map<float>(x, op)");
    } else if constexpr (is_traced<int, F, Inputs...>()) {
        return ElementFor<
            Bare<std::invoke_result_t<Traceable<F>&, const typename Kind<Inputs>::Traced&...>>>();
    } else {
        return ElementFor<Bare<std::invoke_result_t<F&, typename Kind<Inputs>::Concrete...>>>();
    }
}

template <class Value, class F, class... Inputs>
struct [[gnu::abi_tag("kernel")]] KeptMap {
    KeptMap(const F& its_function, const Inputs&... its_inputs)
        : function(its_function),
          inputs(its_inputs...),
          map(std::apply(
              [this](const Inputs&... own) {
                  return make_map<ComputedAs<Value>>(call, {size_or_any(own...)}, function, own...);
              },
              inputs)) {}

    Call call{"par::map", device};
    F function;
    std::tuple<Inputs...> inputs;
    decltype(make_map<ComputedAs<Value>>(std::declval<Call&>(), Domain(), std::declval<F&>(),
                                         std::declval<const Inputs&>()...)) map;
};

template <class Value, class F, class... Inputs>
auto map_as(const F& function, const Inputs&... inputs) {
    static_assert(kIsPlain<Value>, "libpar: a view's elements must be trivially copyable");
    require_result<ComputedAs<Value>, F>();
    const auto kept = std::make_shared<KeptMap<Value, F, Inputs...>>(function, inputs...);
    auto node = std::make_shared<ViewNode>();
    node->kept.push_back(kept);
    node->columns.assign(kept->map.inputs(), kept->map.inputs() + kept->map.input_count());
    node->types = Computing<Value>::types();
    node->view.map = kept->map.op;
    node->view.size = node->size = detail::size_or_any(inputs...);
    return typename Computing<Value>::Type(std::move(node));
}

}  // namespace detail

// Columns side by side. Each is a range, or in an output par::discard.
template <class... Ranges>
auto zip(Ranges&&... ranges) {
    return detail::Zipped<Ranges...>(detail::zip_node(ranges...));
}

// As keys, the range's columns go in the other order.
template <class Range>
auto descending(Range&& range) {
    auto node = detail::zip_node(range);
    node->view.descending = UINT64_MAX >> (64 - detail::ElementTraits<detail::ValueOf<Range>>::kWidth);
    return detail::Zipped<Range>(std::move(node));
}

// Element j is range[places[j]]. It can be written, if the range can.
template <class Range, class Places>
auto permuted(Range&& range, const Places& places) {
    detail::any_positions(places);
    auto node = detail::zip_node(range);
    node->view.indices = detail::kept_in(*node, places);
    node->size = node->view.indices.size;
    return detail::Zipped<Range>(std::move(node));
}

// The same number, or tuple of numbers, in every element. It needs a size only if nothing beside it has one.
template <class T>
auto constant(const T& value, size_t size = PAR_ANY_SIZE) {
    using Value = typename detail::ElementFor<T>::Type;
    static_assert(detail::ElementTraits<Value>::kIsKey,
                  "libpar: a constant is a number, or a tuple of numbers");
    const auto kept = std::make_shared<Value>(value);
    auto node = std::make_shared<detail::ViewNode>();
    node->kept.push_back(kept);
    node->types = detail::Computing<Value>::types();
    node->view.constant = kept.get();
    node->view.size = node->size = size;
    return typename detail::Computing<Value>::Type(std::move(node));
}

// map(inputs..., function) computes function(inputs[i]...) as it is read. The inputs are as in
// par::transform. A tuple, pair or array gives several columns. Their types are the function's, unless they
// are named.
template <class... Results, class... Arguments>
auto map(Arguments&&... arguments) {
    const auto work = [](const auto& function, const auto&... inputs) {
        using F = std::decay_t<decltype(function)>;
        if constexpr (sizeof...(Results) == 0) {
            return detail::map_as<
                typename decltype(detail::result_of_map<F, detail::Bare<decltype(inputs)>...>())::Type, F>(
                function, inputs...);
        } else {
            return detail::map_as<detail::ValueOf<lazy<Results...>>, F>(function, inputs...);
        }
    };
    return detail::with_last_first<1>(work, arguments...);
}

namespace detail {

template <class Lazy>
size_t known_size(const char* call, const Lazy& range) {
    if (range.native().size == PAR_ANY_SIZE) reject(call, ": the view has no size");
    return range.native().size;
}

template <class Lazy>
auto stepping(const Lazy& range, int64_t first, int64_t step, size_t size) {
    return par::permuted(range, par::map(indices(size), [first, step](auto i) { return first + i * step; }));
}

}  // namespace detail

// These three are as for other ranges.

template <class Lazy, detail::If<detail::kIsLazy<Lazy>> = 0>
auto slice(const Lazy& range, size_t first, size_t size) {
    const size_t whole = range.native().size;
    if (first > whole || size > whole - first)
        detail::reject("par::slice: ", size, " elements from ", first, " on do not fit in ", whole);
    return detail::stepping(range, static_cast<int64_t>(first), 1, size);
}

template <class Lazy, detail::If<detail::kIsLazy<Lazy>> = 0>
auto reversed(const Lazy& range) {
    const size_t size = detail::known_size("par::reversed", range);
    return detail::stepping(range, static_cast<int64_t>(size) - 1, -1, size);
}

template <class Lazy, detail::If<detail::kIsLazy<Lazy>> = 0>
auto strided(const Lazy& range, size_t step) {
    if (step == 0) detail::reject("par::strided: the step is 0");
    const size_t size = detail::known_size("par::strided", range);
    return detail::stepping(range, 0, static_cast<int64_t>(step), size == 0 ? 0 : (size - 1) / step + 1);
}

}  // namespace par
