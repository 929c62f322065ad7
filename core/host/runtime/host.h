#pragma once

#include <exception>

#include "host/runtime/instruction_set.h"
#include "host/runtime/scratch.h"
#include "par/plugin.h"
#include "request/families.h"
#include "support/error.h"

namespace libpar::host {

// The threads, instruction set and scratch memory that one call on the host works with.
struct Host {
    const par_executor* executor;  // If this is null, the calling thread works alone.
    uint32_t threads;
    InstructionSet instruction_set;
    ScratchPool& scratch;
    bool deterministic;  // Only plugins are told, since the core has one order for floats.
    // This is set if the executor did not run its tasks, and the calling thread did their work.
    mutable std::exception_ptr executor_failure{};

    Host on_this_thread(ScratchPool& own) const { return {nullptr, 1, instruction_set, own, deterministic}; }
};

}  // namespace libpar::host
