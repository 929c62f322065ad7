// The Scatter and Group families on the host.
#pragma once

#include "host/runtime/host.h"

namespace libpar::host {

void scatter(const Host& host, const Scatter& scatter);
void group(const Host& host, const Group& group);
void histogram(const Host& host, const Scatter& histogram);

}  // namespace libpar::host
