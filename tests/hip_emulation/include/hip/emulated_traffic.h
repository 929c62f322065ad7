// What a module needs for all of its traffic to be counted. -fsanitize=thread reports only assignments.
#pragma once

#include "emulated_kernel.h"

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the compiler's names
#ifdef __SANITIZE_THREAD__
#define PAR_EMULATED_INSTRUMENTATION emulation::Instrumentation::kTraffic

// A struct that is passed to a call, or returned from one, is assigned only once the call is inlined.
#undef __global__
#define __global__ __attribute__((flatten))

extern "C" void __tsan_read_range(void* address, long bytes);
extern "C" void __tsan_write_range(void* address, long bytes);

namespace emulation {

inline void* counted_copy(void* to, const void* from, __SIZE_TYPE__ bytes) {
    __tsan_read_range(const_cast<void*>(from), bytes);
    __tsan_write_range(to, bytes);
    return __builtin_memmove(to, from, bytes);
}

inline void* counted_fill(void* to, int value, __SIZE_TYPE__ bytes) {
    __tsan_write_range(to, bytes);
    return __builtin_memset(to, value, bytes);
}

}  // namespace emulation

#define __builtin_memcpy emulation::counted_copy
#define __builtin_memmove emulation::counted_copy
#define __builtin_memset emulation::counted_fill
#else
#define PAR_EMULATED_INSTRUMENTATION emulation::Instrumentation::kNone
#endif
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
