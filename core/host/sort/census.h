#pragma once

#include "host/sort/job.h"

namespace libpar::host {

// Finishes the job and returns true if it has no values and only a few different keys, which it counts and
// writes out again. Other keys are nearly always told by their first few.
bool finish_by_census(const SortJob& job, const Team& team);

}  // namespace libpar::host
