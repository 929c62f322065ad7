#pragma once

#include <atomic>

#include "gpu/kernel_cache.h"
#include "gpu/scratch_pool.h"

namespace gpu {

// A device's driver, memory pools and kernel cache. It lives as long as the process.
struct Device {
    Device(std::unique_ptr<Driver> own_driver, const SharedRuntime* runtime, const DiskCache& disk)
        : driver(std::move(own_driver)),
          arrays(*driver),
          borrowed(*driver, runtime),
          pool(*driver, arrays, borrowed),
          kernels(*driver, disk) {}

    std::unique_ptr<Driver> driver;
    ArrayPool arrays;
    BorrowedBlocks borrowed;
    ScratchPool pool;
    KernelCache kernels;

    std::atomic<bool> has_started = false;
    std::atomic<bool> has_lost_data = false;
    // This counts the estimates that included the cost of initialising the device or of compiling.
    std::atomic<uint64_t> cold_estimates = 0;
};

}  // namespace gpu
