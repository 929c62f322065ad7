#include "plugin/registry.h"

#include <algorithm>
#include <array>
#include <bit>

#include "plugin/search_path.h"
#include "process/log.h"
#include "process/once.h"

namespace libpar {
namespace {

// This is all that the core knows of vendors. Listing OpenCL's devices can install signal handlers, so its
// priority is negative: it is used only when named.
constexpr auto kShipped = std::to_array<Backend::Shipped>({
    {"hip", 60, true},
    {"cuda", 50, true},
    {"opencl", -1, true},
    {"tbb", 30, false},
    {"omp", 20, false},
    {"threads", 15, false},
    {"cpp", 10, false},
});

constexpr auto kReservedNames = std::to_array<std::string_view>({"auto", "host", "builtin"});

}  // namespace

Registry::Registry() : folders_(plugin_folders()) {
    std::vector<PluginFile> files = find_plugin_files(folders_);
    for (const Backend::Shipped& shipped : kShipped) {
        const auto file = std::ranges::find(files, shipped.name, &PluginFile::name);
        if (file == files.end()) {
            backends_.emplace_back(shipped,
                                   Problem{concat("there is no ", shipped.name, ".so in ", list_folders()),
                                           "install the plugin, or add its folder to PAR_PLUGIN_PATH"});
        } else {
            backends_.emplace_back(backends_.size() + 1, file->name, file->path, &shipped);
            files.erase(file);
        }
    }
    for (const PluginFile& file : files) {
        if (std::ranges::find(kReservedNames, file.name) == kReservedNames.end()) {
            backends_.emplace_back(backends_.size() + 1, file.name, file.path, nullptr);
        } else {
            warn_once(concat(file.path, " is ignored: ", in_quotes(file.name), " is a reserved name"));
        }
    }
    backends_.emplace_back();
}

Registry& Registry::instance() { return singleton<Registry>(); }

// A shortage may last, and a load may be slow, so the calls between attempts double up to a limit.
uint32_t Registry::retry_loads() {
    constexpr uint64_t kMostCallsBetweenAttempts = 4096;
    if (Backend::any_was_short() && std::ranges::any_of(backends_, &Backend::awaits_retry)) {
        const uint64_t calls = ++calls_while_short_;
        if (std::has_single_bit(calls) || calls % kMostCallsBetweenAttempts == 0) {
            for (Backend& backend : backends_) late_loads_ += backend.retry() ? 1 : 0;
        }
    }
    return late_loads_;
}

Backend* Registry::find(std::string_view name) {
    const auto found = std::ranges::find(backends_, name, &Backend::name);
    return found != backends_.end() ? &*found : nullptr;
}

Device* Registry::find_device(uint32_t space) {
    const size_t position = (space >> kDeviceBits) - size_t{1};
    const size_t index = space % (1U << kDeviceBits);
    if (position >= backends_.size() || !backends_[position].was_probed()) return nullptr;
    std::deque<Device>& devices = backends_[position].devices();
    return index < devices.size() ? &devices[index] : nullptr;
}

Device* Registry::owner_of(const void* address) {
    for (Backend& backend : backends_) {
        if (!backend.was_probed() || backend.devices().empty()) continue;
        std::deque<Device>& devices = backend.devices();
        const auto owns = devices.front().memory.owns;
        uint32_t index = 0;
        if (owns != nullptr && backend.can_be_entered() && owns(address, &index) != 0 &&
            index < devices.size())
            return &devices[index];
    }
    return nullptr;
}

bool Registry::best_device_is_slow_to_find() {
    for (Backend& backend : backends_) {
        if (backend.is_slow_to_probe() && backend.priority() >= 0) return true;
        if (backend.was_probed() && !backend.devices().empty() && backend.priority() >= 0) return false;
    }
    return false;
}

std::vector<Backend*> Registry::by_priority() {
    std::vector<Backend*> ranked;
    for (Backend& backend : backends_) {
        if (!backend.path().empty() && backend.priority() >= 0) ranked.push_back(&backend);
    }
    std::ranges::stable_sort(ranked, std::greater(), &Backend::priority);
    return ranked;
}

std::string Registry::list_names() const {
    std::vector<std::string> names;
    names.reserve(backends_.size());
    for (const Backend& backend : backends_) names.push_back(backend.name());
    return join(names, ", ");
}

std::string Registry::list_folders() const { return folders_.empty() ? "any folder" : join(folders_, ", "); }

}  // namespace libpar
