// The list of the process's backends. The plugin folders are searched once, at first use.
#pragma once

#include <deque>
#include <vector>

#include "plugin/backend.h"

namespace libpar {

class Registry {
public:
    Registry();
    static Registry& instance();

    const std::vector<std::string>& folders() const { return folders_; }

    // The shipped backends come first, installed or not, then other plugins, and then builtin.
    std::deque<Backend>& backends() { return backends_; }
    Backend& builtin() { return backends_.back(); }

    // Returns null if no backend has this name, which must be in lower case.
    Backend* find(std::string_view name);

    // Returns null if the space names no device. This opens no plugin.
    Device* find_device(uint32_t space);
    // The space must be valid.
    Device& device(uint32_t space) { return *find_device(space); }

    // Gives the device that says that this address is its own, or null. This opens no plugin.
    Device* owner_of(const void* address);

    // Whether choosing the best device would load a vendor's runtime.
    bool best_device_is_slow_to_find();

    // The installed plugins that `auto` may use, best first. This opens those that are not shipped.
    std::vector<Backend*> by_priority();

    // Tries again, now and then, to load the plugins that met a shortage. Returns how many have been loaded
    // so.
    uint32_t retry_loads();

    // These give comma-separated lists for messages.
    std::string list_names() const;
    std::string list_folders() const;

private:
    std::vector<std::string> folders_;
    std::deque<Backend> backends_;
    std::atomic<uint64_t> calls_while_short_ = 0;
    std::atomic<uint32_t> late_loads_ = 0;
};

}  // namespace libpar
