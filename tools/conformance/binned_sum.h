#pragma once

#include <vector>

namespace conformance {

// The reference for a group's float sum. It knows all the terms, so it never has to move a bin. It throws if
// its result is outside the stated error bound.
double binned_sum(const std::vector<double>& terms);

}  // namespace conformance
