#pragma once

#include "conformance/checks.h"

namespace tests {

// Up to `count` of the family's checks with these sizes, the same ones each time.
std::vector<conformance::Check> sampled_checks(const conformance::Family& family, size_t count,
                                               size_t smallest, size_t largest);

}  // namespace tests
