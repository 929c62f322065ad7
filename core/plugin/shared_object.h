#pragma once

#include <variant>

#include "par/plugin.h"
#include "plugin/problem.h"

namespace libpar {

using PluginEntry = decltype(&par_plugin_entry);

struct SharedObject {
    PluginEntry entry;
    // Whether it needs a library, beyond the C and C++ runtimes, that was loaded before libpar was.
    bool shares_a_runtime;
};

// Loads the file for good.
std::variant<SharedObject, Problem> load_shared_object(const std::string& path);

}  // namespace libpar
