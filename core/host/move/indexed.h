// What gathers and scatters share.
#pragma once

#include "host/move/batches.h"

namespace libpar::host {

// A random access costs about a cache line.
inline Team team_for_moves(const Host& host, size_t size, par_type type) {
    return team_for_traffic(host, size, kCacheLineBytes / 2 + size_of(type));
}

inline size_t chunk_length(par_type type) { return divide_up(kChunkBytes, size_of(type)); }

}  // namespace libpar::host
