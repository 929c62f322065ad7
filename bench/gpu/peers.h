// CUB or rocPRIM, called directly, and with the 32-bit sizes that they are fastest with.
#pragma once

#include "gpu/vendor/launches.h"

namespace bench {

// `value_bytes` is 0, or 4 for u32 keys.
gpu::vendor::SortFunction peer_sort(par_type key, size_t value_bytes);

// Of i32 or f32.
gpu::vendor::Error peer_sum(gpu::vendor::Workspace& workspace, const gpu::vendor::Fold& job);

}  // namespace bench
