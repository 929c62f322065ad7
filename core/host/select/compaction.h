// Stream compaction, as in copy_if, unique and partition.
#pragma once

#include "host/select/selector.h"

namespace libpar::host {

struct Compaction {
    Criterion criterion;
    Source in{};
    Sink out{};                     // If there is one, it gets the selected elements of `in` that fit.
    uint64_t* positions = nullptr;  // This gets their positions, unless it is null.
};

Compaction compaction_of(const Select& select);
Team team_for_compaction(const Host& host, const Compaction& compaction);

// Makes one pass over memory, and returns how many elements were selected.
size_t compact(const Host& host, const Compaction& compaction);

void partition(const Host& host, const Select& select);

}  // namespace libpar::host
