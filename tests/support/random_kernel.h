// Seeded kernels with conditions, loops, stores and atomics, whose results do not depend on the elements'
// order.
#pragma once

#include "conformance/trial.h"

namespace tests {

struct RandomKernel {
    std::string text;
    conformance::Trial trial;  // Its expected results are from the C compiler.
};

std::vector<RandomKernel> make_random_kernels(uint64_t seed, size_t count);

}  // namespace tests
