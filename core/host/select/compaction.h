#pragma once

#include "host/select/selector.h"

namespace libpar::host {

// Picks among the request's `size` elements.
struct Compaction {
    Criterion criterion;
    par_array in{};
    par_array out{};                // gets the picked elements of `in`, unless its type is 0
    uint64_t* positions = nullptr;  // gets their positions, unless it is null
};

// In one pass over memory. Returns how many were picked.
size_t compact(const Host& host, const Request& request, const Compaction& compaction);

}  // namespace libpar::host
