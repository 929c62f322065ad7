// Stands in for HIP's kernel language, as far as libpar and rocPRIM use it. The host API is declared by
// HIP's own header.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "emulated_wavefront.h"

// These paths are written in AMD's assembly language.
#define ROCPRIM_DISABLE_DPP
#define ROCPRIM_DETAIL_USE_DPP false
#define ROCPRIM_THREAD_LOAD_USE_CACHE_MODIFIERS 0
#define ROCPRIM_THREAD_STORE_USE_CACHE_MODIFIERS 0

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): HIP's names
inline constexpr int warpSize = __AMDGCN_WAVEFRONT_SIZE;

namespace emulation {

inline const bool is_registered = register_wavefront_size(warpSize);

// The arguments are copied, since the kernel runs later.
template <class Kernel, class... Arguments>
void launch(hipStream_t stream, dim3 groups, dim3 threads, Kernel kernel, Arguments... arguments) {
    queue_launch(stream, groups, threads, [=] { kernel(arguments...); });
}

inline int lane() { return static_cast<int>(threadIdx.x % warpSize); }

inline int value_of_lane(int own, int source) {
    constexpr int kPoison = 0x5a5a5a5a;
    const Meeting& meeting = meet_wavefront(own);
    return (meeting.present >> source & 1) != 0 ? meeting.values[source] : kPoison;
}

// From the lane at this place in the caller's group of `width` lanes. Outside it, a lane keeps its value.
inline int value_in_group(int own, int place, int width) {
    return value_of_lane(own, place >= 0 && place < width ? lane() / width * width + place : lane());
}

}  // namespace emulation

#define HIP_KERNEL_NAME(...) __VA_ARGS__
// A launch gets all the local memory that a work-group can have, whatever it asks for.
#define HIP_DYNAMIC_SHARED(type, name) __shared__ type name[65536 / sizeof(type)];
#define hipThreadIdx_x threadIdx.x
#define hipLaunchKernelGGL(kernel, ...) PAR_EMULATED_LAUNCH((kernel), __VA_ARGS__)
#define PAR_EMULATED_LAUNCH(kernel, groups, threads, shared_bytes, stream, ...) \
    emulation::launch(                                                          \
        stream, groups, threads, [=](auto... copies) { kernel(copies...); }, __VA_ARGS__)

inline unsigned __lane_id() { return emulation::lane(); }
inline uint64_t __ballot(int vote) { return emulation::meet_wavefront(vote).votes; }
inline int __any(int vote) { return __ballot(vote) != 0 ? 1 : 0; }
inline int __all(int vote) { return __any(vote == 0 ? 1 : 0) ^ 1; }
inline void __builtin_amdgcn_wave_barrier() { emulation::meet_wavefront(0); }

inline int __shfl(int value, int source, int width) {
    return emulation::value_in_group(value, source & (width - 1), width);
}
inline int __shfl_up(int value, int distance, int width) {
    return emulation::value_in_group(value, emulation::lane() % width - distance, width);
}
inline int __shfl_down(int value, int distance, int width) {
    return emulation::value_in_group(value, emulation::lane() % width + distance, width);
}
inline int __shfl_xor(int value, int mask, int width) {
    return emulation::value_in_group(value, emulation::lane() % width ^ mask, width);
}

inline int __popc(unsigned bits) { return __builtin_popcount(bits); }
inline int __ffs(unsigned bits) { return __builtin_ffs(static_cast<int>(bits)); }
inline int __ffsll(uint64_t bits) { return __builtin_ffsll(static_cast<long long>(bits)); }

// They count the mask's bits for the lanes below the caller's, in the low and the high half.
inline int __mbcnt_lo(unsigned mask, int count) {
    return count + __popcll(mask & ((1ULL << __lane_id()) - 1));
}
inline int __mbcnt_hi(unsigned mask, int count) {
    return count + __popcll((uint64_t{mask} << 32) & ((1ULL << __lane_id()) - 1));
}

// Named, but never called without DPP.
int __builtin_amdgcn_mov_dpp(int value, int control, int rows, int banks, bool bound);
int __builtin_amdgcn_ds_swizzle(int value, int pattern);

using std::max;
using std::min;
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
