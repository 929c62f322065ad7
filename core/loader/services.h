#pragma once

#include <string>

#include "par/plugin.h"

namespace libpar {

// What plugins are given.
const par_core& core_services();

// What a plugin last passed to `fail` on this thread, which is then forgotten.
std::string take_plugin_failure();

}  // namespace libpar
