// Finds the plugins' files.
#pragma once

#include <string>
#include <vector>

namespace libpar {

struct PluginFile {
    std::string name;  // in lower case, without ".so"
    std::string path;
};

// PAR_PLUGIN_PATH's folders, then par/ beside this library. All are absolute.
std::vector<std::string> plugin_folders();

// If several folders have a plugin of the same name, the first one wins.
std::vector<PluginFile> find_plugin_files(const std::vector<std::string>& folders);

}  // namespace libpar
