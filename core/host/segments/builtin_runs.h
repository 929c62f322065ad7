#pragma once

#include "host/runtime/host.h"

namespace libpar::host {

// A reduce or scan by key with a built-in that need not keep the tree order.
void fold_runs_with_builtin(const Host& host, const Request& request);

}  // namespace libpar::host
