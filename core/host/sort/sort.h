// Sorts of a whole input.
#pragma once

#include "host/runtime/host.h"

namespace libpar::host {

void key_sort(const Host& host, const Sort& sort);
void top_k(const Host& host, const Sort& sort);
void comparison_sort(const Host& host, const ComparisonSort& sort);

}  // namespace libpar::host
