// The ways to sort keys on the host, in the order in which key_sort.cpp tries them. All are stable.
#pragma once

#include "host/sort/job.h"

namespace libpar::host {

// Finishes the job and returns true if its keys are already sorted or reversed. It nearly always rejects
// other input after a few keys.
bool finish_if_presorted(const SortJob& job, const Team& team);

// A counting sort suits many 8- or 16-bit keys without values. It needs no copy of the data.
bool suits_counting_sort(const SortJob& job);
void counting_sort(const SortJob& job, const Team& team);

// Finishes the job and returns true if it has no values and few distinct keys, which it counts and writes out
// again. It too nearly always rejects other input after a few keys.
bool finish_if_few_distinct(const SortJob& job, const Team& team);

// The general case: MSD partitions until each bucket fits in the cache, and then a sort of each bucket. It
// allocates all its scratch, including the job's scratch buffers, before it moves an element.
void bucket_sort(const SortJob& job, const Team& team);
// The most scratch that it takes for a job with values, of this size or less.
size_t most_bucket_sort_scratch(SortJob job, const Team& team);

// The fallback when there is no memory for scratch. It runs on the calling thread, and takes any stride.
void sort_in_place(InstructionSet instruction_set, const par_array& keys, par_order order) noexcept;

}  // namespace libpar::host
