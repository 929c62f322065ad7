#pragma once

#include "host/sort/job.h"

namespace libpar::host {

// Partitions the job by its keys' top bits until each bucket fits in the cache, and sorts the buckets.
// It finds scratch for the job's missing sides, all of it before any element moves.
void bucket_sort(const SortJob& job, const Team& team);

}  // namespace libpar::host
