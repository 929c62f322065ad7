// The reads that every traced table has, whether it is a lambda's argument or is captured.
#pragma once

#include <tuple>

#include "par/cpp/traced.hpp"

namespace par::detail {

template <class... Indices>
void require_indices() {
    static_assert((std::is_integral_v<number_t<Indices>> && ...), "libpar: an index must be an integer");
    static_assert(sizeof...(Indices) >= 1 && sizeof...(Indices) <= std::extent_v<decltype(Element::indices)>,
                  "libpar: a read takes one index for each of the grid's dimensions");
}

// Calls read(last, others...).
template <class Read, class Arguments, size_t... kOthers>
auto with_outside_first(const Read& read, const Arguments& arguments,
                        std::index_sequence<kOthers...> /*others*/) {
    return read(std::get<sizeof...(kOthers)>(arguments), std::get<kOthers>(arguments)...);
}

// `Table` has symbol(), which names its array.
template <class Table, class T>
class TableReads {
public:
    // An index that is out of range gives PAR_ERROR_INDEX, if the value is used.
    template <class... Indices>
    traced<T> at(const Indices&... indices) const {
        return detail::record<T>("checked(", element(indices...), ")");
    }

    // value_or(indices..., outside) gives `outside` if an index is out of range.
    template <class First, class... Rest>
    traced<T> value_or(const First& first, const Rest&... rest) const {
        const auto read = [this](const auto& outside, const auto&... indices) {
            const Element own = this->element(indices...);
            return detail::record<T>("value_or(", own, ",", detail::convert<T>(outside), ")");
        };
        return detail::with_outside_first(read, std::tie(first, rest...), std::index_sequence_for<Rest...>());
    }

    // The elements are in ascending order.
    template <class Key>
    traced<int64_t> lower_bound(const Key& key) const {
        return detail::record<int64_t>("lower_bound(", array(), ",", key, ")");
    }
    template <class Key>
    traced<int64_t> upper_bound(const Key& key) const {
        return detail::record<int64_t>("upper_bound(", array(), ",", key, ")");
    }

protected:
    template <class... Indices>
    Element element(const Indices&... indices) const {
        require_indices<Indices...>();
        return {array(), {detail::part_of(indices)...}, sizeof...(Indices)};
    }

private:
    friend Table;

    TableReads() = default;

    Symbol array() const {
        static_assert(
            kIsNumber<T>,
            "libpar: a traced table holds integers, floats or doubles; par::field picks one from structs");
        return static_cast<const Table&>(*this).symbol();
    }
};

// A captured range becomes an array of the call that traces the lambda.
template <class T>
Symbol captured_symbol(par_array array) {
    if (array.stride == static_cast<ptrdiff_t>(sizeof(T))) array.stride = 0;
    return Trace::table_for(array);
}

}  // namespace par::detail
