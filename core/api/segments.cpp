#include "par/segments.h"

#include "api/checks.h"
#include "api/folds.h"
#include "routing/submit.h"

using namespace libpar;

namespace {

void check_offsets(const par_array& offsets) {
    check_input("offsets", offsets);
    require_index_type("offsets", offsets);
    if (offsets.size == 0) reject("offsets is empty, but needs one more element than there are segments");
}

par_status scan_segments(std::string_view call, Algorithm algorithm, par_context* context, par_array in,
                         par_array offsets, par_array out, const par_op* op, const void* init) {
    return guarded(call, [&] {
        check_input("in", in);
        check_offsets(offsets);
        check_output("out", out);
        require_size("out", out, "in", in.size);
        require_disjoint_or_same("in", in, out);
        require_disjoint("offsets", offsets, "out", out);
        const std::array inputs{in, offsets};
        Request request{
            .algorithm = algorithm, .call = call, .size = in.size, .inputs = inputs, .outputs = {&out, 1}};
        fit_scan(request, "in", op, init);
        submit(context, request);
    });
}

// `columns` are the keys, and perhaps the values.
par_status sort_segments(std::string_view call, par_context* context, std::span<const par_array> columns,
                         par_array offsets, par_order order) {
    return guarded(call, [&] {
        const par_array& keys = columns[0];
        check_output("keys", keys);
        require_numbers("keys", keys);
        check_offsets(offsets);
        check_order(order);
        require_disjoint("offsets", offsets, "keys", keys);
        for (const par_array& values : columns.subspan(1)) {
            check_output("values", values);
            require_size("values", values, "keys", keys.size);
            require_apart({{"keys", keys}, {"offsets", offsets}}, {{"values", values}});
        }
        submit(context, {.algorithm = Algorithm::kSegmentedSort,
                         .call = call,
                         .size = keys.size,
                         .inputs = {&offsets, 1},
                         .outputs = columns,
                         .order = order});
    });
}

}  // namespace

par_status par_segmented_reduce(par_context* context, par_array in, par_array offsets, par_array out,
                                const par_op* op, const void* init) {
    const std::string_view call = __func__;
    return guarded(call, [&] {
        check_input("in", in);
        check_offsets(offsets);
        check_output("out", out);
        if (out.size != offsets.size - 1)
            reject("out has ", counted(out.size, "element"), ", but offsets gives ",
                   counted(offsets.size - 1, "segment"));
        require_apart({{"in", in}, {"offsets", offsets}}, {{"out", out}});
        const std::array inputs{in, offsets};
        Request request{.algorithm = Algorithm::kSegmentedReduce,
                        .call = call,
                        .size = in.size,
                        .inputs = inputs,
                        .outputs = {&out, 1},
                        .init = init};
        request.combine = fit_combine(op, "op", out.type);
        request.map = fit_conversion("in", in.type, out.type);
        submit(context, request);
    });
}

par_status par_segmented_inclusive_scan(par_context* context, par_array in, par_array offsets, par_array out,
                                        const par_op* op, const void* init) {
    return scan_segments(__func__, Algorithm::kSegmentedInclusiveScan, context, in, offsets, out, op, init);
}

par_status par_segmented_exclusive_scan(par_context* context, par_array in, par_array offsets, par_array out,
                                        const par_op* op, const void* init) {
    return scan_segments(__func__, Algorithm::kSegmentedExclusiveScan, context, in, offsets, out, op, init);
}

par_status par_segmented_sort(par_context* context, par_array keys, par_array offsets, par_order order) {
    return sort_segments(__func__, context, {&keys, 1}, offsets, order);
}

par_status par_segmented_sort_by_key(par_context* context, par_array keys, par_array values,
                                     par_array offsets, par_order order) {
    return sort_segments(__func__, context, std::array{keys, values}, offsets, order);
}
