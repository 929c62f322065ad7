// Builds what a device plugin lacks out of its sort, argsort, inclusive scan, reduce and transform.
//
// An output that the call also reads is written by its last step alone, so that the host can repeat the
// call after any step that declines or runs out of memory. A segmented sort writes its two columns in turn,
// so Staging gives it copies. In a queued call the data check is read later, so bad data must do no harm.
#pragma once

#include "devices/composed/steps.h"

namespace libpar::composed {

// The algorithms that the others are built from cannot be composed themselves.
bool can_compose(const Request& request);

// The request can be composed, or is empty.
void run(Steps& steps, const Request& request);

// Queues the check, and gives one FaultCode on the device.
par_array find_fault(Steps& steps, const DataCheck& check);
// Gives the indices or offsets as they are, or if `code` is a fault, ones with which the call changes
// nothing.
par_array harmless_if_faulty(Steps& steps, const DataCheck& check, const par_array& code);
// Waits for the check, and throws at a fault.
void check_data(Steps& steps, const DataCheck& check);

// One function composes each family.

void run(Steps& steps, const Map& map);
void run(Steps& steps, const Fold& fold);
void run(Steps& steps, const Sort& sort);
void run(Steps& steps, const Select& select);
void run(Steps& steps, const Scatter& request);
void run(Steps& steps, const Group& group);
void run(Steps& steps, const Search& search);
void run(Steps& steps, const Merge& merge);
void find_extreme(Steps& steps, const Fold& fold);
void min_and_max(Steps& steps, const Fold& fold);
void histogram(Steps& steps, const Scatter& histogram);

// The families share these building blocks. An array that one returns is a temporary.

// Indices that are out of range leave a scatter's output alone, and a gather's unspecified. Where a scatter's
// indices repeat, its values must be equal.
void gather(Steps& steps, const par_array& in, const par_array& indices, const par_array& out);
void scatter(Steps& steps, const par_array& in, const par_array& indices, const par_array& out);
void scatter_last_values(Steps& steps, const par_array& in, const par_array& indices, const par_array& out);
// `value` is on the host. Null stands for 0.
void fill(Steps& steps, const par_array& out, const void* value);
par_array bounds(Steps& steps, par_bound bound, const par_array& sorted, const par_array& needles,
                 par_order order = PAR_ASCENDING);

// Gives positions[j + 1] - positions[j].
inline par_array adjacent_differences(Steps& steps, const par_array& positions) {
    return steps.transformed({"(positions) => positions[i + 1] - positions[i]", {positions}},
                             positions.size - 1, positions.type);
}

struct Selection {
    par_array places;  // A selected element has its position in the output here, and any other has -1.
    size_t count;
};

Selection select_run_heads(Steps& steps, const Source& keys);
// These give, for each element, the position at which its run or segment starts.
par_array run_starts(Steps& steps, const Source& keys);
par_array segment_starts(Steps& steps, const par_array& offsets, size_t size);

}  // namespace libpar::composed
