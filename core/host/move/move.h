// Algorithms that move or generate elements without evaluating an expression.
#pragma once

#include "host/runtime/host.h"

namespace libpar::host {

void gather(const Host& host, const Map& map);
void fill(const Host& host, const Map& map);
void sequence(const Host& host, const Map& map);

// Throws at the first fault.
void check_data(const Host& host, const DataCheck& check);

}  // namespace libpar::host
