// Folds by segment and by key. Both come down to knowing where each element's segment starts.
#include "devices/composed/composed.h"
#include "devices/composed/segment_trees.h"
#include "request/accumulator.h"

namespace libpar::composed {
namespace {

void fold_segments(Steps& steps, const Fold& fold) {
    const par_type type = position_type(fold.size());
    const par_array& given = fold.offsets.array();
    const par_array offsets = given.type == type ? given : steps.copied(given, type);
    SegmentTrees trees(steps, fold, segment_starts(steps, offsets, fold.size()),
                       steps.longest_segment.value_or(fold.size()));
    fold.is_scan() ? trees.scan(offsets, fold.out.array()) : trees.reduce(offsets, fold.out.array());
}

// Finding the longest run would need a synchronisation, and would save only the small upper levels.
void scan_by_key(Steps& steps, const Fold& fold) {
    const par_array starts = run_starts(steps, fold.keys);
    SegmentTrees(steps, fold, starts, fold.size()).scan(subarray(starts, 0, 0), fold.out.array());
}

void reduce_by_key(Steps& steps, const Fold& fold) {
    const Source& keys = fold.keys;
    const Selection runs = select_run_heads(steps, keys);
    *fold.count = runs.count;
    if (runs.count > fold.room()) return;
    const par_array offsets = steps.temporary(runs.count + 1, runs.places.type);
    const uint64_t end = keys.size;
    fill(steps, subarray(offsets, runs.count, 1), &end);
    scatter(steps, steps.transformed({"() => i"}, keys.size, offsets.type), runs.places, offsets);

    const par_array out = subarray(fold.out.array(), 0, runs.count);
    if (fold.results == PAR_FOLD_LENGTHS) {
        steps.copy(adjacent_differences(steps, offsets), out);
    } else {
        const par_array longest = steps.temporary(1, offsets.type);
        steps.reduce(adjacent_differences(steps, offsets), PAR_OP_MAX, longest);
        SegmentTrees(steps, fold, segment_starts(steps, offsets, keys.size), steps.read_count(longest, 0))
            .reduce(offsets, out);
    }
    if (fold.keys_out)
        gather(steps, keys.array(), subarray(offsets, 0, runs.count),
               subarray(fold.keys_out.array(), 0, runs.count));
}

void reduce_columns(Steps& steps, const Fold& fold) {
    const TupleLayout& layout = fold.in.map.code->layout;
    for (size_t k = 0; k < layout.width(); ++k) {
        const par_array out = layout.column(fold.out.array(), k);
        steps.launch({Fold{.in = steps.column_of(fold.in, k),
                           .out = out,
                           .combine = {.builtin = fold.column_builtins[k]},
                           .init = layout.member(fold.init, k)}});
    }
}

// No plugin combines tuples, so they are folded as one segment.
void fold_tuples(Steps& steps, const Fold& fold) {
    const par_array offsets =
        steps.transformed({"(size) => i * size", {}, {signed_value(fold.size())}}, 2, PAR_I64);
    Fold segmented = fold;
    segmented.offsets = offsets;
    fold_segments(steps, segmented);
}

void fold_whole(Steps& steps, const Fold& fold) {
    if (fold.size() == 0) return steps.copy(packed_array(fold.init, 1, fold.out.type()), fold.out.array());
    if (!fold.column_builtins.empty()) return reduce_columns(steps, fold);
    if (!is_number(fold.out.type())) return fold_tuples(steps, fold);
    if (!fold.has_views()) return steps.launch({fold});
    // A plugin's scan takes no map but a conversion.
    const par_array in = steps.stored(fold.in);
    Fold plain = fold;
    plain.in = in;
    steps.launch({plain});
}

void fold_and_convert(Steps& steps, const Fold& fold) {
    ConvertingFold both(fold, steps.temporary(fold.out.size, fold.in.type()));
    const Fold& first = both.into_totals();
    if (first.size() == 0 || !steps.try_step({first})) run(steps, first);
    steps.launch({both.into_output()});
}

}  // namespace

// The elements before the first segment count as one more segment, and so do those after the last.
par_array segment_starts(Steps& steps, const par_array& offsets, size_t size) {
    const par_array starts = steps.temporary(size, offsets.type);
    fill(steps, starts, nullptr);
    scatter(steps, offsets, offsets, starts);
    steps.scan_in_place(starts, PAR_OP_MAX);
    return starts;
}

void run(Steps& steps, const Fold& fold) {
    if (fold.converts_results) return fold_and_convert(steps, fold);
    if (fold.results == PAR_FOLD_POSITION) return find_extreme(steps, fold);
    if (fold.results == PAR_FOLD_MIN_AND_MAX) return min_and_max(steps, fold);
    if (fold.offsets) return fold_segments(steps, fold);
    if (fold.keys) return fold.is_scan() ? scan_by_key(steps, fold) : reduce_by_key(steps, fold);
    fold_whole(steps, fold);
}

}  // namespace libpar::composed
