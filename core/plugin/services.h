#pragma once

#include "par/plugin.h"

namespace libpar {

// What plugins are given.
const par_core& core_services();

}  // namespace libpar
