#pragma once

#include <algorithm>

#include "support/process.h"

namespace tests {

// Runs programs/client.c. It finds the good test plugins unless `environment` sets the path.
inline Finished client(std::vector<std::string> steps, std::vector<std::string> environment = {},
                       const std::string& folder = "/") {
    steps.insert(steps.begin(), PAR_BIN "/par_test_client");
    const auto sets_path = [](const std::string& entry) { return entry.starts_with("PAR_PLUGIN_PATH="); };
    if (std::ranges::none_of(environment, sets_path))
        environment.emplace_back("PAR_PLUGIN_PATH=" PAR_TEST_PLUGINS "/good");
    return run(steps, environment, folder);
}

// The shipped backend of highest priority that was built.
inline const std::string kBest = PAR_BEST_BACKEND;

inline std::string sorted_on(const std::string& backend) { return "sort: right on " + backend + "\n"; }

}  // namespace tests
