#include "par/summary.h"

#include <cmath>

#include "api/checks.h"
#include "process/float_mode.h"
#include "routing/submit.h"

using namespace libpar;

namespace {

void check_summary(const par_array& in, const char* name, const par_array& out) {
    check_input("in", in);
    require_numbers("in", in);
    check_output(name, out);
    require_disjoint("in", in, name, out);
}

void check_counts(const par_array& in, const par_array& counts) {
    check_summary(in, "counts", counts);
    require_to_hold("counts", counts, "count", in.size);
    if (counts.size == 0) reject("counts is empty, but a histogram has at least one bin");
}

par_status find_extreme(std::string_view call, Algorithm algorithm, par_context* context, par_array in,
                        par_array out) {
    return guarded(call, [&] {
        check_summary(in, "out", out);
        if (in.size == 0) reject("in is empty, so it has no extreme");
        require_size("out", out, "the result", 1);
        require_to_hold("out", out, "index", in.size - 1);
        submit(context, {.algorithm = algorithm,
                         .call = call,
                         .size = in.size,
                         .inputs = {&in, 1},
                         .outputs = {&out, 1}});
    });
}

}  // namespace

par_status par_argmin(par_context* context, par_array in, par_array out) {
    return find_extreme(__func__, Algorithm::kArgmin, context, in, out);
}

par_status par_argmax(par_context* context, par_array in, par_array out) {
    return find_extreme(__func__, Algorithm::kArgmax, context, in, out);
}

par_status par_minmax(par_context* context, par_array in, par_array out) {
    const std::string_view call = __func__;
    return guarded(call, [&] {
        check_summary(in, "out", out);
        require_size("out", out, "the result", 2);
        require_type("out", out, "in", in);
        submit(context, {.algorithm = Algorithm::kMinmax,
                         .call = call,
                         .size = in.size,
                         .inputs = {&in, 1},
                         .outputs = {&out, 1}});
    });
}

par_status par_histogram_even(par_context* context, par_array in, double low, double high, par_array counts) {
    const std::string_view call = __func__;
    return guarded(call, [&] {
        check_counts(in, counts);
        const StandardFloatMode mode;
        if (!std::isfinite(low) || !std::isfinite(high))
            reject(std::isfinite(low) ? "high" : "low", " is not finite");
        if (low >= high) reject("low is not below high");
        if (!std::isfinite((high - low) * static_cast<double>(counts.size)))
            reject("low and high are too far apart: (high - low) * bins overflows");
        submit(context, {.algorithm = Algorithm::kHistogram,
                         .call = call,
                         .size = in.size,
                         .inputs = {&in, 1},
                         .outputs = {&counts, 1},
                         .low = low,
                         .high = high});
    });
}

par_status par_histogram_edges(par_context* context, par_array in, par_array edges, par_array counts) {
    const std::string_view call = __func__;
    return guarded(call, [&] {
        check_counts(in, counts);
        check_input("edges", edges);
        require_type("edges", edges, "in", in);
        if (edges.size != counts.size + 1)
            reject("edges has ", counted(edges.size, "element"),
                   ", but needs one more than counts, which has ", counts.size);
        require_disjoint("edges", edges, "counts", counts);
        const std::array inputs{in, edges};
        submit(context, {.algorithm = Algorithm::kHistogram,
                         .call = call,
                         .size = in.size,
                         .inputs = inputs,
                         .outputs = {&counts, 1}});
    });
}
