#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace parctl {

enum ExitCode : uint8_t {
    kSuccess = 0,
    kFailure = 1,  // a check failed, or a backend crashed or hung
    kBadUsage = 2,
    kUnusable = 3,  // the backend that was asked for cannot be used
};

struct CommonOptions {
    bool json = false;
    unsigned timeout = 300;  // seconds that a backend may be silent for
};

struct CheckOptions {
    std::vector<std::string> families;  // empty for all
    std::vector<std::string> left_out;
    double max_size = 1e18;
};

struct BenchOptions {
    std::vector<std::string> algorithms;  // empty for all
    std::vector<double> sizes{1e3, 1e5, 1e7};
};

// `backends` are those that were named. With none, these take every usable one.
ExitCode info(const CommonOptions& common);
ExitCode check(const CommonOptions& common, const CheckOptions& options,
               const std::vector<std::string>& backends);
ExitCode bench(const CommonOptions& common, const BenchOptions& options,
               const std::vector<std::string>& backends);

}  // namespace parctl
