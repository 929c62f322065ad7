#include "plugin_files.h"

#include <strings.h>

#include <cstdlib>

namespace parctl {

namespace fs = std::filesystem;

PluginFiles::~PluginFiles() {
    std::error_code ignored;
    if (!links_.empty()) fs::remove_all(links_, ignored);
}

std::string PluginFiles::backend_for(const std::string& argument) {
    if (!argument.ends_with(".so") && argument.find('/') == std::string::npos) return argument;
    const fs::path file = fs::absolute(argument);
    if (!fs::exists(file)) throw std::invalid_argument(argument + " does not exist");
    if (file.extension() != ".so")
        throw std::invalid_argument(argument + " is no plugin: a plugin's file is NAME.so");
    for (const char* reserved : {"auto.so", "host.so", "builtin.so"}) {
        if (strcasecmp(file.filename().c_str(), reserved) == 0)
            throw std::invalid_argument(argument + " has a reserved name, so libpar ignores it");
    }
    if (links_.empty()) {
        std::string folder = (fs::temp_directory_path() / "parctl-XXXXXX").string();
        if (mkdtemp(folder.data()) == nullptr)
            throw std::system_error(errno, std::generic_category(), "cannot make " + folder);
        links_ = folder;
        const char* rest = std::getenv("PAR_PLUGIN_PATH");
        setenv("PAR_PLUGIN_PATH", (folder + ":" + (rest != nullptr ? rest : "")).c_str(), 1);
    }
    if (fs::exists(links_ / file.filename()))
        throw std::invalid_argument("two files are named " + file.filename().string());
    fs::create_symlink(file, links_ / file.filename());
    return file.stem().string();
}

}  // namespace parctl
