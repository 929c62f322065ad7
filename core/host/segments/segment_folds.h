#pragma once

#include "host/runtime/host.h"

namespace libpar::host {

// The reduce or scan, by key or by segment, that the request names, over offsets that are good.
void fold_segments(const Host& host, const Request& request, const par_array& offsets);

}  // namespace libpar::host
