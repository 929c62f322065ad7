#pragma once

#include <atomic>

#include "gpu/kernel_cache.h"
#include "gpu/scratch_pool.h"

namespace gpu {

// One device, and all that the plugin keeps for it. It lasts as long as the process.
struct Device {
    Device(std::unique_ptr<Driver> own_driver, const DiskCache& disk)
        : driver(std::move(own_driver)), pool(*driver), kernels(*driver, disk) {}

    std::unique_ptr<Driver> driver;
    ScratchPool pool;
    KernelCache kernels;

    std::atomic<bool> has_started = false;
    std::atomic<bool> has_cut_a_sort_short = false;
    // How many estimates have had to count starting the device or compiling.
    std::atomic<uint64_t> cold_estimates = 0;
};

}  // namespace gpu
