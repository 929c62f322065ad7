// Every algorithm of the plugin ABI, written plainly over the core's services, for requests whose arrays
// this process can read. Any stride will do.
#pragma once

#include <functional>

#include "par/plugin.h"

namespace plain {

enum class Fault : uint8_t {
    kNone,
    kUnstableSort,
    kNanFirst,
    kInitTwice,
    kWritePastEnd,
    kCrash,
    kSignalHandler,
    kDeclineAfterWriting
};

par_status run(const par_core& core, const par_request& request, Fault fault);

// Gives the address at which this process can read an array.
using Reveal = std::function<par_array(const par_array&)>;

// This serves `run`.
par_status run_family(const par_core& core, const par_request& request, const Reveal& reveal);

}  // namespace plain
