// Sorts of a whole input.
#pragma once

#include "host/runtime/host.h"

namespace libpar::host {

void key_sort(const Host& host, const Sort& sort);
// The most scratch that key_sort takes for a part of these keys and values, of up to `size` elements.
size_t most_sort_scratch(const Host& host, const Sort& sort, size_t size);
void top_k(const Host& host, const Sort& sort);
void comparison_sort(const Host& host, const ComparisonSort& sort);

}  // namespace libpar::host
