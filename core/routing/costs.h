// The cost model by which `auto` decides whether to send host data to a device.
#pragma once

#include "plugin/device.h"
#include "request/request.h"

namespace libpar {

// The seconds that a device may take, transfers included, and still beat the host. Negative if none
// could, so that no GPU runtime is loaded for a small call or one that is bound by memory.
double device_time_budget(const Request& request, uint32_t host_threads);

double transfer_seconds(const Request& request, const Device& device);

}  // namespace libpar
