#pragma once

#include <exception>

#include "host/runtime/instruction_set.h"
#include "host/runtime/scratch.h"
#include "par/plugin.h"
#include "request/request.h"
#include "support/error.h"

namespace libpar::host {

// What one call on the host works with.
struct Host {
    const par_executor* executor;  // null for the calling thread alone
    uint32_t threads;
    InstructionSet instruction_set;
    ScratchPool& scratch;
    bool deterministic;
    // Set if the executor did not run its tasks, and the calling thread did their work.
    mutable std::exception_ptr executor_failure{};

    Host on_this_thread() const { return {nullptr, 1, instruction_set, scratch, deterministic}; }
};

void run(const Host& host, const Request& request);

// Each is in the file of its name.
void key_sort(const Host& host, const Request& request);
void comparison_sort(const Host& host, const Request& request);
void scan(const Host& host, const Request& request);
void reduce(const Host& host, const Request& request);
void transform(const Host& host, const Request& request);
void parallel_for(const Host& host, const Request& request);

}  // namespace libpar::host
