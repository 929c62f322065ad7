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

// The first file of each name.
std::vector<PluginFile> find_plugin_files(const std::vector<std::string>& folders);

}  // namespace libpar
