// Validates a plugin's file and loads it with dlopen. It is never unloaded.
#pragma once

#include <variant>

#include "par/plugin.h"
#include "support/error.h"

namespace libpar {

using PluginEntry = decltype(&par_plugin_entry);

struct SharedObject {
    PluginEntry entry;
    bool inherits_runtime;  // see PluginRuntime::is_inherited
};

std::variant<SharedObject, Problem> load_shared_object(const std::string& path);

}  // namespace libpar
