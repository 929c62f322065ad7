// The entry points of the Scatter family: scatter and histograms.
#include <cmath>

#include "api/call.h"
#include "process/float_mode.h"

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
    return run_call<Scatter>(__func__, context,
                             [&](Scatter& scatter) { set_moves(scatter, in, indices, out); });
}

par_status par_scatter_unique(par_context* context, par_array in, par_array indices, par_array out) {
    return run_call<Scatter>(__func__, context, [&](Scatter& scatter) {
        set_moves(scatter, in, indices, out);
        scatter.is_unique = true;
    });
}

par_status par_histogram_even(par_context* context, par_array in, double low, double high, par_array counts) {
    return run_call<Scatter>(__func__, context, [&](Scatter& histogram) {
        set_samples_and_counts(histogram, in, counts);
        const StandardFloatMode mode;
        if (!std::isfinite(low) || !std::isfinite(high))
            reject(std::isfinite(low) ? "high" : "low", " is not finite");
        if (low >= high) reject("low is not below high");
        if (!std::isfinite((high - low) * static_cast<double>(counts.size)))
            reject("low and high are too far apart: (high - low) * bins overflows");
        histogram.low = low;
        histogram.high = high;
    });
}

par_status par_histogram_edges(par_context* context, par_array in, par_array edges, par_array counts) {
    return run_call<Scatter>(__func__, context, [&](Scatter& histogram) {
        set_samples_and_counts(histogram, in, counts);
        histogram.edges = input("edges", edges);
        require_type(histogram.edges, histogram.in);
        if (edges.size != counts.size + 1)
            reject("edges has ", counted(edges.size, "element"),
                   ", but needs one more than counts, which has ", counts.size);
    });
}
