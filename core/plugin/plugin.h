#pragma once

#include <optional>

#include "par/plugin.h"
#include "support/error.h"

namespace libpar {

// A plugin's tables, copied and filled up to this core's version.
struct Plugin {
    par_plugin table{};
    std::optional<par_executor> executor;
    std::optional<par_memory> memory;
    std::optional<par_algorithms> algorithms;
    std::optional<Problem> problem;  // A plugin with a problem has none of the three parts.
};

// Calls the entry point, and checks what it returns.
Plugin read_plugin(decltype(&par_plugin_entry) entry);

}  // namespace libpar
