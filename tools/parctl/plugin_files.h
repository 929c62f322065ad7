#pragma once

#include <filesystem>
#include <string>

namespace parctl {

// Puts plugin files that are named on the command line first on the search path, without their neighbours.
// It must do so before libpar is first asked for its backends.
class PluginFiles {
public:
    PluginFiles() = default;
    PluginFiles(const PluginFiles&) = delete;
    PluginFiles& operator=(const PluginFiles&) = delete;
    ~PluginFiles();

    // The backend's name for a NAME or FILE.so. Throws std::invalid_argument for a file that is not there.
    std::string backend_for(const std::string& argument);

private:
    std::filesystem::path links_;
};

}  // namespace parctl
