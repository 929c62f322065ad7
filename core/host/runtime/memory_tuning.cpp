#include "host/runtime/memory_tuning.h"

#include "host/runtime/tuning.h"
#include "process/resource_limits.h"

namespace libpar::host {

#if defined(__x86_64__)

bool streaming_pays(const Host& host) {
    __builtin_cpu_init();
    // On these, one core's non-temporal stores are slower than its ordinary stores.
    const bool has_slow_streams = __builtin_cpu_is("skylake-avx512") || __builtin_cpu_is("cascadelake") ||
                                  __builtin_cpu_is("cooperlake");
    // Such a CPU runs the baseline only when told to, which lets its tests reach the streaming code.
    if (!has_slow_streams || host.instruction_set == InstructionSet::kBaseline) return true;
    return host.threads >= kFewestCoresForSlowStreams && online_cpus() >= kFewestCoresForSlowStreams;
}

bool prefetches_unaided() {
    __builtin_cpu_init();
    return __builtin_cpu_is("amd");
}

#else

// On NEON, Highway's Stream is an ordinary store, so buffering for it would only add a copy.
bool streaming_pays(const Host& /*host*/) { return false; }

bool prefetches_unaided() { return false; }

#endif

}  // namespace libpar::host
