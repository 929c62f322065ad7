#pragma once

#include <variant>

#include "loader/problem.h"
#include "par/plugin.h"

namespace libpar {

using PluginEntry = decltype(&par_plugin_entry);

// Loads the file for good, and finds its entry point.
std::variant<PluginEntry, Problem> load_plugin_entry(const std::string& path);

}  // namespace libpar
