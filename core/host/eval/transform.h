// Evaluates a Source into a Sink.
#pragma once

#include "host/runtime/host.h"

namespace libpar::host {

void transform(const Host& host, const Map& map);

}  // namespace libpar::host
