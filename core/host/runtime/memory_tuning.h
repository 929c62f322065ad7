// Chooses non-temporal stores and software prefetching by the processor's model.
#pragma once

#include "host/runtime/host.h"

namespace libpar::host {

// Whether a result that is too large for the cache is best written with non-temporal stores.
bool streaming_pays(const Host& host);

// Whether the hardware prefetcher beats prefetch instructions on a sequential pass, as on AMD's Zen 3.
bool prefetches_unaided();

}  // namespace libpar::host
