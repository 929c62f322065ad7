// Algorithms that are built on binary search.
#pragma once

#include "host/runtime/host.h"

namespace libpar::host {

void search(const Host& host, const Search& search);
void merge(const Host& host, const Merge& merge);
void set_operation(const Host& host, const Merge& sets);

// Replaces each of `count` ranks by its lower or upper bound in `sorted`.
void find_bounds(const par_array& sorted, par_order order, par_bound bound, uint64_t* ranks, size_t count);

}  // namespace libpar::host
