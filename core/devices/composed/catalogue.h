// The catalogue on any device, made of its plugin's algorithms. request/request.h says which array is which.
//
// An output that the call also reads is written by its last step alone, so that the host can repeat the
// call after any step that declines or runs out of memory. A segmented sort writes its two in turn, so
// Staging gives it copies.
#pragma once

#include "devices/composed/steps.h"

namespace libpar::composed {

void run(const Target& target, const Request& request);

// Indices that are out of range leave a scatter's output alone, and a gather's unspecified.
void gather(Steps& steps, const par_array& in, const par_array& indices, const par_array& out);
par_array gathered(Steps& steps, const par_array& in, const par_array& indices);
void scatter(Steps& steps, const par_array& in, const par_array& indices, const par_array& out);

// `value` is on the host. Null stands for 0.
void fill(Steps& steps, const par_array& out, const void* value);

// In a temporary, as positions.
par_array lower_bounds(Steps& steps, const par_array& sorted, const par_array& needles, par_order order);
par_array upper_bounds(Steps& steps, const par_array& sorted, const par_array& needles, par_order order);

// Of each position from the next.
inline par_array differences(Steps& steps, const par_array& positions) {
    return steps.transformed({"(positions) => positions[i + 1] - positions[i]", {positions}},
                             positions.size - 1, positions.type);
}

void move_by_checked_indices(Steps& steps, const Request& request);
void select(Steps& steps, const Request& request);
void compact_runs(Steps& steps, const Request& request);
void scan_by_key(Steps& steps, const Request& request);
void segmented_reduce(Steps& steps, const Request& request);
void segmented_scan(Steps& steps, const Request& request);
void segmented_sort(Steps& steps, const Request& request);
void search(Steps& steps, const Request& request);
void merge(Steps& steps, const Request& request);
void top_k(Steps& steps, const Request& request);
void locate_extreme(Steps& steps, const Request& request);
void minmax(Steps& steps, const Request& request);
void histogram(Steps& steps, const Request& request);

}  // namespace libpar::composed
