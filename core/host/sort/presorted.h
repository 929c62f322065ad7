#pragma once

#include "host/sort/job.h"

namespace libpar::host {

// Finishes the job and returns true if its keys are in order or in reverse order. Other keys are
// nearly always told by their first few.
bool finish_if_presorted(const SortJob& job, const Team& team);

}  // namespace libpar::host
