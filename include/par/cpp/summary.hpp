// Extremes and histograms of numbers. par/summary.h has the rules.
#pragma once

#include "par/cpp/detail/arrays.hpp"
#include "par/summary.h"

namespace par {

// Returns the index of the first minimum.
template <class In>
size_t argmin(const policy& where, const In& in) {
    size_t position = 0;
    detail::check(par_argmin(where.native(), detail::numbers(in), detail::array_of_one(position)));
    return position;
}
PAR_DETAIL_OPTIONAL_POLICY(argmin)

template <class In>
size_t argmax(const policy& where, const In& in) {
    size_t position = 0;
    detail::check(par_argmax(where.native(), detail::numbers(in), detail::array_of_one(position)));
    return position;
}
PAR_DETAIL_OPTIONAL_POLICY(argmax)

// Returns the minimum and the maximum.
template <class In>
auto minmax(const policy& where, const In& in) {
    using Value = detail::ValueOf<const In>;
    // An empty range's minimum is the u8 255, which a bool cannot hold.
    std::conditional_t<std::is_same_v<Value, bool>, uint8_t, Value> extremes[2] = {};
    detail::check(par_minmax(where.native(), detail::numbers(in), detail::column_of(extremes)));
    return std::pair<Value, Value>(extremes[0], extremes[1]);
}
PAR_DETAIL_OPTIONAL_POLICY(minmax)

// The bins have equal widths, and there is one for each element of `counts`.
template <class In, class Counts>
void histogram_even(const policy& where, const In& in, double low, double high, Counts&& counts) {
    detail::check(
        par_histogram_even(where.native(), detail::numbers(in), low, high, detail::positions_output(counts)));
}
PAR_DETAIL_OPTIONAL_POLICY(histogram_even)

// Bin b is from edges[b] to edges[b + 1].
template <class In, class Edges, class Counts>
void histogram_edges(const policy& where, const In& in, const Edges& edges, Counts&& counts) {
    detail::check(par_histogram_edges(where.native(), detail::numbers(in), detail::input_like<In>(edges),
                                      detail::positions_output(counts)));
}
PAR_DETAIL_OPTIONAL_POLICY(histogram_edges)

// These two add up each bin's weights.
template <class In, class Weights, class Sums>
void weighted_histogram_even(const policy& where, const In& in, const Weights& weights, double low,
                             double high, Sums&& sums) {
    detail::check(par_weighted_histogram_even(where.native(), detail::numbers(in), detail::numbers(weights),
                                              low, high, detail::results_output(sums)));
}
PAR_DETAIL_OPTIONAL_POLICY(weighted_histogram_even)

template <class In, class Weights, class Edges, class Sums>
void weighted_histogram_edges(const policy& where, const In& in, const Weights& weights, const Edges& edges,
                              Sums&& sums) {
    detail::check(par_weighted_histogram_edges(where.native(), detail::numbers(in), detail::numbers(weights),
                                               detail::input_like<In>(edges), detail::results_output(sums)));
}
PAR_DETAIL_OPTIONAL_POLICY(weighted_histogram_edges)

}  // namespace par
