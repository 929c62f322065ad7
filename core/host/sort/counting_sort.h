#pragma once

#include "host/sort/job.h"

namespace libpar::host {

// For many 8- or 16-bit keys without values.
bool suits_counting_sort(const SortJob& job);

// Counts each key and writes them out again, so it needs no copy of the data.
void counting_sort(const SortJob& job, const Team& team);

}  // namespace libpar::host
