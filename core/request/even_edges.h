// The edges of par_histogram_even's bins, as numbers of the elements' own type.
#pragma once

#include "request/families.h"

namespace libpar {

// Writes the edges with which par_histogram_edges counts the same, and returns how many bins they bound.
// Later bins lie above the type's range, and are empty. `edges` has room for one more than the histogram has
// bins.
size_t write_even_edges(const Scatter& histogram, void* edges);

double even_width(const Scatter& histogram);
// Whether the edge that arithmetic finds is always one of a number's own two.
bool has_regular_edges(const Scatter& histogram);

}  // namespace libpar
