// The entry points of the Fold family: reduces, scans, run lengths and extremes.
#include "api/call.h"
#include "arguments/fold_operator.h"

using namespace libpar;

namespace {

// The input is converted to the accumulator's type.
void set_operator(Fold& fold, const par_op* op, const void* init) {
    set_combine(fold, op, "op");
    const par_type from = fold.in.array().type;
    if (from == fold.out.type()) return set_init(fold, init);
    fold.in.map = fit_conversion(fold.in.name, from, fold.out.type(), fold.out.name);
    set_init(fold, init);
    const par_type accumulator = choose_accumulator(fold, from);
    if (fold.converts_results) fold.in.map = fit_conversion(fold.in.name, from, accumulator);
}

Sink output_of_reduce(const par_array& out) {
    const Sink sink = output("out", out);
    if (out.size != 1) reject("out has ", counted(out.size, "element"), ", but a reduce gives 1");
    return sink;
}

void set_keys_and_values(Fold& fold, const par_array& keys, const par_array& values) {
    fold.keys = numbers("keys", keys);
    fold.in = input("values", values);
    require_size(fold.in, fold.keys);
}

void set_outputs_for_runs(Fold& fold, const par_array& keys_out, const char* name, const par_array& out) {
    fold.out = compacted_output(name, out, fold.keys);
    if (is_zeroed(keys_out)) return;
    fold.keys_out = compacted_output("keys_out", keys_out, fold.keys);
    require_type(fold.keys_out, fold.keys);
}

par_status lower_by_key(std::string_view call, par_context* context, size_t* count, views::FoldCall fold) {
    return lower_counting(call, context, count, [&](views::Plan& plan) {
        size_t runs = 0;
        fold.count = &runs;
        views::fold(plan, fold);
        return runs;
    });
}

// `keys` and `offsets` are null unless the scan restarts at each run or segment.
par_status scan(std::string_view call, par_context* context, par_fold_results results, const par_array* keys,
                const par_array& in, const par_array* offsets, const par_array& out, const par_op* op,
                const void* init) {
    if (has_views(keys, in, offsets, out))
        return lower(call, context, views::fold,
                     views::FoldCall{results, keys, &in, offsets, nullptr, &out, op, init});
    return run_call<Fold>(call, context, [&](Fold& fold) {
        fold.results = results;
        if (keys != nullptr) set_keys_and_values(fold, *keys, in);
        if (keys == nullptr) fold.in = input("in", in);
        if (offsets != nullptr) fold.offsets = segment_offsets(*offsets);
        fold.out = output("out", out);
        require_size(fold.out, fold.keys ? fold.keys : fold.in);
        set_operator(fold, op, init);
    });
}

par_status find_extreme(std::string_view call, par_context* context, int32_t builtin, const par_array& in,
                        const par_array& out) {
    if (has_views(in, out)) return lower(call, context, views::find_extreme, builtin, in, nullptr, out);
    return run_call<Fold>(call, context, [&](Fold& fold) {
        fold.results = PAR_FOLD_POSITION;
        fold.combine.builtin = builtin;
        fold.in = numbers("in", in);
        fold.out = output("out", out);
        if (in.size == 0) reject("in is empty, so it has no extreme");
        require_size("out", out.size, "the result", 1);
        require_to_hold(fold.out, "index", in.size - 1);
    });
}

}  // namespace

par_status par_reduce(par_context* context, par_array in, par_array out, const par_op* op, const void* init) {
    if (has_views(in, out))
        return lower(__func__, context, views::fold,
                     views::FoldCall{.in = &in, .out = &out, .op = op, .init = init});
    return run_call<Fold>(__func__, context, [&](Fold& fold) {
        fold.in = input("in", in);
        fold.out = output_of_reduce(out);
        set_operator(fold, op, init);
    });
}

par_status par_transform_reduce(par_context* context, size_t size, const par_array* in, size_t in_count,
                                par_array out, const par_op* map, const par_op* combine, const void* init) {
    if (has_views(views::List{in, in_count}, out))
        return lower(__func__, context, views::transform_reduce, size, views::List{in, in_count}, map,
                     views::FoldCall{.out = &out, .op = combine, .init = init});
    return run_call<Fold>(__func__, context, [&](Fold& fold) {
        fold.in = inputs("in", in, in_count, size);
        fold.out = output_of_reduce(out);
        if (size > PTRDIFF_MAX) reject("size is ", size, ", which is too large for an index");
        fold.in.map = fit_map(map, "map", fold.in.columns, out.type);
        set_combine(fold, combine, "combine");
        require_column_sizes(fold.in, "the call");
        set_init(fold, init);
    });
}

par_status par_reduce_by_key(par_context* context, par_array keys, par_array values, par_array keys_out,
                             par_array values_out, const par_op* op, size_t* count) {
    if (has_views(keys, values, keys_out, values_out))
        return lower_by_key(
            __func__, context, count,
            {.keys = &keys, .in = &values, .keys_out = &keys_out, .out = &values_out, .op = op});
    return run_call<Fold>(__func__, context, count, {&keys_out, &values_out}, [&](Fold& fold) {
        set_keys_and_values(fold, keys, values);
        set_outputs_for_runs(fold, keys_out, "values_out", values_out);
        set_operator(fold, op, nullptr);
    });
}

par_status par_run_length_encode(par_context* context, par_array keys, par_array keys_out,
                                 par_array lengths_out, size_t* count) {
    if (has_views(keys, keys_out, lengths_out))
        return lower_by_key(
            __func__, context, count,
            {.results = PAR_FOLD_LENGTHS, .keys = &keys, .keys_out = &keys_out, .out = &lengths_out});
    return run_call<Fold>(__func__, context, count, {&keys_out, &lengths_out}, [&](Fold& fold) {
        fold.results = PAR_FOLD_LENGTHS;
        fold.keys = numbers("keys", keys);
        set_outputs_for_runs(fold, keys_out, "lengths_out", lengths_out);
        require_to_hold(fold.out, "count", keys.size);
    });
}

par_status par_segmented_reduce(par_context* context, par_array in, par_array offsets, par_array out,
                                const par_op* op, const void* init) {
    if (has_views(in, offsets, out))
        return lower(__func__, context, views::fold,
                     views::FoldCall{.in = &in, .offsets = &offsets, .out = &out, .op = op, .init = init});
    return run_call<Fold>(__func__, context, [&](Fold& fold) {
        fold.in = input("in", in);
        fold.offsets = segment_offsets(offsets);
        fold.out = output("out", out);
        require_segment_count(out.size, offsets.size);
        set_operator(fold, op, init);
    });
}

par_status par_inclusive_scan(par_context* context, par_array in, par_array out, const par_op* op,
                              const void* init) {
    return scan(__func__, context, PAR_FOLD_INCLUSIVE, nullptr, in, nullptr, out, op, init);
}

par_status par_exclusive_scan(par_context* context, par_array in, par_array out, const par_op* op,
                              const void* init) {
    return scan(__func__, context, PAR_FOLD_EXCLUSIVE, nullptr, in, nullptr, out, op, init);
}

par_status par_inclusive_scan_by_key(par_context* context, par_array keys, par_array values, par_array out,
                                     const par_op* op, const void* init) {
    return scan(__func__, context, PAR_FOLD_INCLUSIVE, &keys, values, nullptr, out, op, init);
}

par_status par_exclusive_scan_by_key(par_context* context, par_array keys, par_array values, par_array out,
                                     const par_op* op, const void* init) {
    return scan(__func__, context, PAR_FOLD_EXCLUSIVE, &keys, values, nullptr, out, op, init);
}

par_status par_segmented_inclusive_scan(par_context* context, par_array in, par_array offsets, par_array out,
                                        const par_op* op, const void* init) {
    return scan(__func__, context, PAR_FOLD_INCLUSIVE, nullptr, in, &offsets, out, op, init);
}

par_status par_segmented_exclusive_scan(par_context* context, par_array in, par_array offsets, par_array out,
                                        const par_op* op, const void* init) {
    return scan(__func__, context, PAR_FOLD_EXCLUSIVE, nullptr, in, &offsets, out, op, init);
}

par_status par_argmin(par_context* context, par_array in, par_array out) {
    return find_extreme(__func__, context, PAR_OP_MIN, in, out);
}

par_status par_argmax(par_context* context, par_array in, par_array out) {
    return find_extreme(__func__, context, PAR_OP_MAX, in, out);
}

par_status par_segmented_argmin(par_context* context, par_array in, par_array offsets, par_array out) {
    return lower(__func__, context, views::find_extreme, PAR_OP_MIN, in, &offsets, out);
}

par_status par_segmented_argmax(par_context* context, par_array in, par_array offsets, par_array out) {
    return lower(__func__, context, views::find_extreme, PAR_OP_MAX, in, &offsets, out);
}

par_status par_minmax(par_context* context, par_array in, par_array out) {
    if (has_views(in, out)) return lower(__func__, context, views::minmax, in, out);
    return run_call<Fold>(__func__, context, [&](Fold& fold) {
        fold.results = PAR_FOLD_MIN_AND_MAX;
        fold.in = numbers("in", in);
        fold.out = output("out", out);
        require_size("out", out.size, "the result", 2);
        require_type(fold.out, fold.in);
    });
}
