#include "plugin/search_path.h"

#include <dirent.h>
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <filesystem>
#include <memory>

#include "process/environment.h"
#include "process/log.h"
#include "process/start_lock.h"

namespace libpar {
namespace {

constexpr std::string_view kExtension = ".so";

constinit std::array<char, PATH_MAX> own_path{};

// This runs at load time, since the path may be relative and the program may change its directory.
[[gnu::constructor]] void find_own_path() {
    Dl_info info{};
    if (dladdr(&own_path, &info) == 0 || realpath(info.dli_fname, own_path.data()) == nullptr)
        own_path[0] = '\0';
}

std::string own_folder() { return std::filesystem::path(own_path.data()).replace_filename("par").string(); }

std::vector<std::string> plugin_file_names(const std::string& folder) {
    struct Close {
        void operator()(DIR* directory) const { closedir(directory); }
    };
    std::vector<std::string> names;
    const std::unique_ptr<DIR, Close> directory(opendir(folder.c_str()));
    if (const int error = errno; !directory) {
        // After a shortage nothing is remembered, so the next call looks again.
        if (error == ENOMEM) throw std::bad_alloc();
        const std::string why =
            concat("cannot look for plugins in ", folder, ": ", std::generic_category().message(error));
        if (error == EMFILE || error == ENFILE) throw StartIsBlocked(why);
        if (folder != own_folder()) warn_once(concat(why, "; check PAR_PLUGIN_PATH"));
        if (folder == own_folder() && error != ENOENT) warn_once(why);
    }
    while (const dirent* entry = directory ? readdir(directory.get()) : nullptr) {
        const std::string_view name = entry->d_name;
        if (name.ends_with(kExtension) && !name.starts_with('.')) names.emplace_back(name);
    }
    std::ranges::sort(names);
    return names;
}

}  // namespace

std::vector<std::string> plugin_folders() {
    std::vector<std::string> folders;
    for (const std::string_view entry : split(trusted_environment_value("PAR_PLUGIN_PATH"), ':')) {
        const std::string path = expanded_path("PAR_PLUGIN_PATH", trim(entry));
        if (path.empty()) continue;
        std::error_code error;
        const std::filesystem::path folder = std::filesystem::absolute(path, error);
        if (!error) folders.push_back(folder.string());
    }
    if (own_path[0] != '\0') folders.push_back(own_folder());
    return folders;
}

std::vector<PluginFile> find_plugin_files(const std::vector<std::string>& folders) {
    std::vector<PluginFile> files;
    for (const std::string& folder : folders) {
        for (const std::string& file_name : plugin_file_names(folder)) {
            const std::string name = lower_case(file_name.substr(0, file_name.size() - kExtension.size()));
            if (std::ranges::find(files, name, &PluginFile::name) != files.end()) continue;
            // A link is followed, so that the plugin's $ORIGIN is where its own libraries are.
            const std::filesystem::path path = std::filesystem::path(folder) / file_name;
            std::error_code error;
            const std::filesystem::path target = std::filesystem::canonical(path, error);
            files.push_back({name, (error ? path : target).string()});
        }
    }
    return files;
}

}  // namespace libpar
