#include "support/sampled_checks.h"

#include <algorithm>

#include "conformance/patterns.h"

namespace tests {

using conformance::Check;

std::vector<Check> sampled_checks(const conformance::Family& family, size_t count, size_t smallest,
                                  size_t largest) {
    std::vector<Check> checks = family.checks();
    std::erase_if(checks, [=](const Check& check) { return check.size < smallest || check.size > largest; });
    conformance::Random random(1);
    count = std::min(count, checks.size());
    for (size_t j = 0; j < count; ++j) std::swap(checks[j], checks[j + random.below(checks.size() - j)]);
    checks.resize(count);
    return checks;
}

}  // namespace tests
