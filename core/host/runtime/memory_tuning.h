// Where processors differ in how they reach memory.
#pragma once

#include "host/runtime/host.h"

namespace libpar::host {

// Whether a result that is too large for the cache is best built in a buffer and streamed.
bool streaming_pays(const Host& host);

// Whether the processor fetches a plain pass ahead better than prefetch instructions do, as AMD's Zen 3 does.
bool prefetches_unaided();

}  // namespace libpar::host
