// The core's own algorithms, which run any request on the threads of a host backend.
#pragma once

#include "host/runtime/host.h"
#include "request/request.h"

namespace libpar::host {

void run(const Host& host, const Request& request);

// Estimates one thread's work beyond moving the data, as the bytes of memory traffic that take as long.
// It is 0 for all but transforms and plain sorts and folds, so `auto` sends no other's host arrays to a
// device.
double compute_cost(const Request& request);

}  // namespace libpar::host
