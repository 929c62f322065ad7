#include "host/runtime/instruction_set.h"

namespace libpar::host {

// Highway's own detection is in its shared library, which libpar must load without. These are the
// features that its targets are compiled with, less those that CMake turns off.
InstructionSet best_instruction_set() {
#if defined(__x86_64__)
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("ssse3") || !__builtin_cpu_supports("sse4.1") ||
        !__builtin_cpu_supports("sse4.2") || !__builtin_cpu_supports("popcnt")) {
        return InstructionSet::kBaseline;
    }
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("bmi") ||
        !__builtin_cpu_supports("bmi2")) {
        return InstructionSet::kSse4;
    }
    if (!__builtin_cpu_supports("avx512f") || !__builtin_cpu_supports("avx512vl") ||
        !__builtin_cpu_supports("avx512dq") || !__builtin_cpu_supports("avx512bw") ||
        !__builtin_cpu_supports("avx512cd")) {
        return InstructionSet::kAvx2;
    }
    return InstructionSet::kAvx512;
#else
    return InstructionSet::kBaseline;
#endif
}

}  // namespace libpar::host
