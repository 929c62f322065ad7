// Work by segment and by key. Both come down to knowing where each element's segment starts.
#include "devices/composed/catalogue.h"
#include "devices/composed/segment_trees.h"
#include "devices/composed/selecting.h"

namespace libpar::composed {
namespace {

constexpr std::string_view kOffsetCheck =
    "(offset, limit, shortest, none) => own = i64(offset); length = i == 0 ? 0 : own - i64(offset[i - 1]); "
    "u64(own) > limit || length < 0 ? 2 * i : i != 0 && length < shortest ? 2 * i + 1 : none - min(length, "
    "i64(limit))";

struct Offsets {
    par_array positions;
    size_t longest;  // segment, or more
};

Offsets checked_offsets(Steps& steps, const Request& request, const par_array& offsets) {
    const std::optional<size_t> longest =
        steps.check({kOffsetCheck,
                     {offsets},
                     {unsigned_value(request.size), signed_value(!allows_empty_segments(request)),
                      signed_value(kNoFault)}},
                    offsets.size);
    const par_type type = Steps::position_type(request.size);
    return {offsets.type == type ? offsets : steps.copied(offsets, type), longest.value_or(request.size)};
}

// What lies before the first segment, and what lies after the last, each count as one more.
par_array starts_from(Steps& steps, const par_array& offsets, size_t size) {
    const par_array starts = steps.temporary(size, offsets.type);
    fill(steps, starts, nullptr);
    scatter(steps, offsets, offsets, starts);
    steps.scan_in_place(starts, PAR_OP_MAX);
    return starts;
}

par_array starts_of_runs(Steps& steps, const par_array& keys) {
    const par_array starts = run_heads(steps, keys);
    steps.scan_in_place(starts, PAR_OP_MAX);
    return starts;
}

}  // namespace

void segmented_reduce(Steps& steps, const Request& request) {
    const Offsets offsets = checked_offsets(steps, request, request.inputs[1]);
    SegmentTrees(steps, request, starts_from(steps, offsets.positions, request.size), offsets.longest)
        .reduce(offsets.positions, request.outputs[0]);
}

void segmented_scan(Steps& steps, const Request& request) {
    const Offsets offsets = checked_offsets(steps, request, request.inputs[1]);
    SegmentTrees(steps, request, starts_from(steps, offsets.positions, request.size), offsets.longest)
        .scan(offsets.positions, request.outputs[0]);
}

// A stable sort by segment after one by key. Whatever the offsets, it only permutes.
void segmented_sort(Steps& steps, const Request& request) {
    const par_array offsets = checked_offsets(steps, request, request.inputs[0]).positions;
    const par_array order = steps.argsort(request.outputs[0], request.order);
    const par_array segments = steps.transformed({"(origin, starts, offsets, last) => origin < offsets[0] || "
                                                  "origin >= offsets[last] ? origin : starts[origin]",
                                                  {order, starts_from(steps, offsets, request.size), offsets},
                                                  {signed_value(offsets.size - 1)}},
                                                 request.size, order.type);
    steps.sort({segments, order}, PAR_ASCENDING);
    for (const par_array& column : request.outputs) steps.copy(gathered(steps, column, order), column);
}

// Asking for the longest run would be a wait, and saves only the small upper levels.
void scan_by_key(Steps& steps, const Request& request) {
    const par_array starts = starts_of_runs(steps, request.inputs[1]);
    SegmentTrees(steps, request, starts, request.size).scan(subarray(starts, 0, 0), request.outputs[0]);
}

void compact_runs(Steps& steps, const Request& request) {
    const par_array& keys = request.inputs.back();
    const Picks runs = first_of_each_run(steps, keys);
    const par_array offsets = steps.temporary(runs.count + 1, runs.places.type);
    const uint64_t end = keys.size;
    fill(steps, subarray(offsets, runs.count, 1), &end);
    scatter(steps, steps.transformed({"() => i"}, keys.size, offsets.type), runs.places, offsets);

    const par_array out = subarray(request.outputs[0], 0, runs.count);
    if (request.algorithm == Algorithm::kRunLengthEncode) {
        steps.copy(differences(steps, offsets), out);
    } else {
        const par_array longest = steps.temporary(1, offsets.type);
        steps.reduce(differences(steps, offsets), PAR_OP_MAX, longest);
        SegmentTrees(steps, request, starts_from(steps, offsets, keys.size), steps.read_count(longest, 0))
            .reduce(offsets, out);
    }
    if (request.outputs[1].type != 0)
        gather(steps, keys, subarray(offsets, 0, runs.count), subarray(request.outputs[1], 0, runs.count));
    *request.count = runs.count;
}

}  // namespace libpar::composed
