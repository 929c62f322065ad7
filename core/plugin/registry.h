#pragma once

#include <deque>
#include <vector>

#include "plugin/backend.h"

namespace libpar {

// The process's backends. The folders are searched once, at first use.
class Registry {
public:
    Registry();
    static Registry& instance();

    const std::vector<std::string>& folders() const { return folders_; }

    // The shipped ones, installed or not, then other plugins, then builtin.
    std::deque<Backend>& backends() { return backends_; }
    Backend& builtin() { return backends_.back(); }

    // `name` is in lower case. Null if there is none.
    Backend* find(std::string_view name);

    // Null if the space names none. This opens no plugin.
    Device* find_device(uint32_t space);
    // For a space that has been checked.
    Device& device(uint32_t space) { return *find_device(space); }

    // The installed plugins that `auto` may use, best first. This opens those that are not shipped.
    std::vector<Backend*> by_priority();

    // For messages.
    std::string list_names() const;
    std::string list_folders() const;

private:
    std::vector<std::string> folders_;
    std::deque<Backend> backends_;
};

}  // namespace libpar
