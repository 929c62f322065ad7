#pragma once

#include "table.h"

namespace bench {

// What libpar aims at on the host, with two threads.
std::vector<Row> host_targets();

}  // namespace bench
