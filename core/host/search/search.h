#pragma once

#include "par/sort.h"

namespace libpar::host {

enum class Bound : uint8_t { kLower, kUpper };

// Replaces each of `count` ranks by how many of `sorted` have a lower one, or for kUpper no higher.
void find_bounds(const par_array& sorted, par_order order, Bound bound, uint64_t* ranks, size_t count);

}  // namespace libpar::host
