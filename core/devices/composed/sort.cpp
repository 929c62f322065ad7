#include "devices/composed/composed.h"

namespace libpar::composed {
namespace {

// A sort by key is followed by a stable sort by segment. Whatever the offsets hold, this only permutes.
void sort_segments(Steps& steps, const Sort& sort) {
    const par_array order = steps.argsort(sort.keys.array(), sort.order);
    const par_array& given = sort.offsets.array();
    const par_array offsets = given.type == order.type ? given : steps.copied(given, order.type);
    const par_array segments =
        steps.transformed({"(origin, starts, offsets, last) => origin < offsets[0] || "
                           "origin >= offsets[last] ? origin : starts[origin]",
                           {order, segment_starts(steps, offsets, order.size), offsets},
                           {signed_value(offsets.size - 1)}},
                          order.size, order.type);
    steps.sort(segments, order);
    for (const Sink* sink : {&sort.keys, &sort.values}) {
        for (const par_array& column : sink->columns) {
            const par_array sorted = steps.temporary(column.size, column.type);
            gather(steps, column, order, sorted);
            steps.copy(sorted, column);
        }
    }
}

}  // namespace

void run(Steps& steps, const Sort& sort) {
    if (sort.offsets) return sort_segments(steps, sort);
    if (sort.unpacked) {
        steps.sort(sort.keys.array());
        return run(steps, sort.unpacking());
    }
    const par_array first = subarray(steps.argsort(sort.in.array(), sort.order), 0, sort.limit());
    if (sort.indices) steps.copy(first, sort.indices.array());
    if (sort.keys) gather(steps, sort.in.array(), first, sort.keys.array());
}

}  // namespace libpar::composed
