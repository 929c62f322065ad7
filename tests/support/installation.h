#pragma once

#include "support/process.h"

namespace tests {

// Throws, with what it printed, unless the command succeeds.
std::string output_of(const std::vector<std::string>& command);

// This build, installed in a temporary folder and then moved.
class Installation {
public:
    Installation();

    std::string prefix() const { return (folder.path() / "moved").string(); }

    // Copies a CMake project out of the source tree, builds it against the installed package, and
    // returns its build folder.
    std::string build(const std::filesystem::path& project) const;

    TemporaryFolder folder;
};

}  // namespace tests
