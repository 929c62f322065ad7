// Folds by key with an exact built-in, given a bit mask of the elements that start runs. A branch for each
// run would be mispredicted, so these loops have none.
#pragma once

#include <cstddef>

#include "par/array.h"

namespace libpar::host {

// Each starts from `total` and leaves there the total of the last run so far. A run starts from `start`.
struct RunLoops {
    using Loop = void (*)(const std::byte* in, uint64_t marks, size_t count, const std::byte* start,
                          std::byte* total, std::byte* out);

    Loop inclusive_scan;
    Loop exclusive_scan;
    // Writes the total before each mark, and may write one element more.
    Loop reduce;
};

const RunLoops& run_loops(int32_t builtin, par_type type);

}  // namespace libpar::host
