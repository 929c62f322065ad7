// The entry points of the Scatter and Group families: scatters, group-bys and histograms.
#include "api/call.h"

using namespace libpar;

namespace {

void set_samples_and_counts(Scatter& histogram, const par_array& in, const par_array& counts) {
    histogram.in = numbers("in", in);
    histogram.out = output("counts", counts);
    require_to_hold(histogram.out, "count", in.size);
    if (counts.size == 0) reject("counts is empty, but a histogram has at least one bin");
}

void set_moves(Scatter& scatter, const par_array& in, const par_array& indices, const par_array& out) {
    scatter.in = input("in", in);
    scatter.indices = input("indices", indices);
    scatter.out = output("out", out);
    require_index_type(scatter.indices);
    require_type(scatter.out, scatter.in);
    require_size(scatter.in, scatter.indices);
}

}  // namespace

par_status par_scatter(par_context* context, par_array in, par_array indices, par_array out) {
    if (has_views(in, indices, out))
        return lower(__func__, context, views::scatter, in, indices, par_array{}, out, std::nullopt, 0);
    return run_call<Scatter>(__func__, context,
                             [&](Scatter& scatter) { set_moves(scatter, in, indices, out); });
}

par_status par_scatter_unique(par_context* context, par_array in, par_array indices, par_array out) {
    if (has_views(in, indices, out))
        return lower(__func__, context, views::scatter, in, indices, par_array{}, out, std::nullopt, 0);
    return run_call<Scatter>(__func__, context, [&](Scatter& scatter) {
        set_moves(scatter, in, indices, out);
        scatter.is_unique = true;
    });
}

par_status par_scatter_if(par_context* context, par_array in, par_array indices, par_array mask,
                          par_array out) {
    return lower(__func__, context, views::scatter, in, indices, mask, out, std::nullopt, 0);
}

par_status par_scatter_reduce(par_context* context, par_array in, par_array indices, par_array mask,
                              par_array out, const par_op* op, uint32_t flags) {
    return lower(__func__, context, views::scatter, in, indices, mask, out, op, flags);
}

par_status par_histogram_even(par_context* context, par_array in, double low, double high, par_array counts) {
    if (has_views(in, counts))
        return lower(__func__, context, views::histogram, in, nullptr, nullptr, low, high, counts);
    return run_call<Scatter>(__func__, context, [&](Scatter& histogram) {
        set_samples_and_counts(histogram, in, counts);
        set_even_bins(histogram, low, high);
    });
}

par_status par_histogram_edges(par_context* context, par_array in, par_array edges, par_array counts) {
    if (has_views(in, edges, counts))
        return lower(__func__, context, views::histogram, in, nullptr, &edges, 0, 0, counts);
    return run_call<Scatter>(__func__, context, [&](Scatter& histogram) {
        set_samples_and_counts(histogram, in, counts);
        histogram.edges = input("edges", edges);
        require_type(histogram.edges, histogram.in);
        require_edge_count(edges.size, "counts", counts.size);
    });
}

par_status par_weighted_histogram_even(par_context* context, par_array in, par_array weights, double low,
                                       double high, par_array sums) {
    return lower(__func__, context, views::histogram, in, &weights, nullptr, low, high, sums);
}

par_status par_weighted_histogram_edges(par_context* context, par_array in, par_array weights,
                                        par_array edges, par_array sums) {
    return lower(__func__, context, views::histogram, in, &weights, &edges, 0, 0, sums);
}
