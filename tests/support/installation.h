#pragma once

#include "support/process.h"

namespace tests {

// Throws, with what it printed, unless the command succeeds.
std::string output_of(const std::vector<std::string>& command,
                      const std::vector<std::string>& environment = {}, const std::string& folder = "/");

bool is_installed(const std::string& program);

// Configures a CMake project with this build's compilers, in its folder "build", which it returns.
std::string configure(const std::filesystem::path& project, const std::vector<std::string>& options);

// This build, installed in a temporary folder and then moved.
class Installation {
public:
    Installation();

    std::string prefix() const { return (folder.path() / "moved").string(); }
    std::string libraries() const { return prefix() + "/" PAR_LIBDIR; }

    // Copies a CMake project out of the source tree, builds it against the installed package, and
    // returns its build folder.
    std::string build(const std::filesystem::path& project) const;

    TemporaryFolder folder;
};

}  // namespace tests
