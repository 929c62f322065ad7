// Gives the device plugins access to the core's services, such as the log.
#pragma once

#include <string>

#include "par/plugin.h"

namespace gpu {

// The plugin's entry point sets this.
inline const par_core* core = nullptr;

inline void log(par_log_level level, const std::string& message) { core->log(level, message.c_str()); }

}  // namespace gpu
