// What any kernel sees, compiled ahead or at run time. Standard headers would slow its compilation.
#pragma once

#include "emulated_atomics.h"

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): HIP's names
#undef __shared__
// Each resident work-group runs on a thread of its own.
#define __shared__ static thread_local
#define __host__
#define __device__
#define __global__
#define __launch_bounds__(...)

#pragma GCC visibility push(default)
namespace emulation {

struct Coordinates {
    unsigned x, y, z;
};

void wait_for_group();

enum class Instrumentation { kNone, kTraffic };

// A module exports one for each kernel, under the kernel's name and "_entry".
struct ModuleKernel {
    unsigned parameters;
    const unsigned* parameter_bytes;
    void (*call)(const unsigned long long* words);
    Instrumentation instrumentation;
};

}  // namespace emulation

extern emulation::Coordinates threadIdx, blockIdx, blockDim, gridDim;
#pragma GCC visibility pop

inline void __syncthreads() { emulation::wait_for_group(); }
inline int __popcll(unsigned long long bits) { return __builtin_popcountll(bits); }
inline int __clz(int bits) { return bits != 0 ? __builtin_clz(bits) : 32; }
inline int __clzll(long long bits) { return bits != 0 ? __builtin_clzll(bits) : 64; }
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
