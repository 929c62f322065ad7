// What tests may see and set of the emulation. Only one thread may be using HIP meanwhile.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <thread>

namespace emulation {

inline constexpr int kDevices = 2;

enum class Fault {
    kOutOfMemory,  // one call that takes memory fails, as a launch may to load its kernel
    kOnce,         // one call that queues work fails, and does nothing
    kSticky        // that call and all later ones on its device fail, as after a GPU's fault
};

struct Control {
    size_t allocations = 0;  // of device and pinned memory
    size_t live_bytes = 0;
    size_t peak_bytes = 0;        // the most that live_bytes has been since a test last set this
    size_t pinned_bytes = 0;      // among live_bytes
    size_t registered_bytes = 0;  // by hipHostRegister
    std::set<std::thread::id> copying_threads;
    size_t launches = 0;
    size_t fills_and_copies = 0;  // memsets, and copies from device memory to device memory
    size_t waits = 0;             // calls that blocked the host on unfinished work, hipFree among them
    size_t compilations = 0;
    size_t loaded_modules = 0;
    size_t pageable_bytes_copied = 0;
    size_t overlapped_waits = 0;  // for an event, that left later work in its stream
    size_t sleeps = 0;            // calls of __builtin_amdgcn_s_sleep
    size_t hangs = 0;             // launches that were abandoned, each of which faults its device for good

    // A launch follows these as they were when it was queued. They start as PAR_EMULATED_RESIDENT_GROUPS,
    // PAR_EMULATED_SEED and PAR_EMULATED_SHUFFLE say.
    unsigned resident_groups = 1;
    uint64_t seed = 0;
    bool shuffles_groups = false;  // Groups start in a random order of blockIdx.

    // Modules that are compiled while this is set are instrumented, and work that is queued is counted.
    bool counts_traffic = false;
    // Each group adds the distinct 64-byte lines of device memory that it read and those that it wrote, when
    // it runs. A memset adds its bytes, and a device copy adds them twice, since it reads and writes them.
    size_t traffic_bytes = 0;
    size_t uncounted_launches = 0;  // of kernels that are not instrumented, which traffic_bytes leaves out

    size_t capacity = SIZE_MAX;
    // The fault strikes after this many calls that it could have struck. Negative: never, or it has.
    int64_t calls_before_fault = -1;
    Fault fault = Fault::kOnce;
    bool has_kernels = true;
    size_t longest_direct_sort = SIZE_MAX;  // Longer sorts recode their keys, as under CUB past 2^31.
    // This is called once, just after the next launch of a kernel that was compiled at run time.
    std::function<void()> after_module_launch;
    // Where the plugin looks for hiprtc, at its first expression.
    const char* compiler_library = "libpar_hip_emulation.so";
    // Read when the plugin is probed. Empty: the one that the kernels were compiled for.
    size_t most_tiles = 3;  // in one launch of libpar's tiled kernels
    std::string architectures[kDevices];
    bool is_integrated[kDevices] = {};
    bool can_use_pageable_memory = false;
    int memory_bus_bits[kDevices] = {2048, 2048};
};

__attribute__((visibility("default"))) Control& control();

}  // namespace emulation
