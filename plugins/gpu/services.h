// The device plugins' way to the core.
#pragma once

#include <string>

#include "par/plugin.h"

namespace gpu {

// Set by the plugin's entry point.
inline const par_core* core = nullptr;

inline void log(par_log_level level, const std::string& message) { core->log(level, message.c_str()); }

}  // namespace gpu
