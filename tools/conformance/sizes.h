// Sizes on both sides of the host algorithms' thresholds. Their constants are all that the suite
// takes from the core.
#pragma once

#include <vector>

#include "host/runtime/tuning.h"

namespace conformance {

namespace tuning = libpar::host;

// 0 to 3, and each threshold with its neighbours.
inline std::vector<size_t> sizes_around(std::initializer_list<size_t> thresholds) {
    std::vector<size_t> sizes{0, 1, 2, 3};
    for (const size_t threshold : thresholds) {
        if (threshold > 3) sizes.insert(sizes.end(), {threshold - 1, threshold, threshold + 1});
    }
    return sizes;
}

}  // namespace conformance
