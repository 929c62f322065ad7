#pragma once

#include "par/array.h"

namespace libpar {

// Whether any byte is in an element of both. Exact for all strides, so two fields of the same structs
// do not overlap. Both arrays have been checked.
bool overlap(const par_array& a, const par_array& b);

}  // namespace libpar
