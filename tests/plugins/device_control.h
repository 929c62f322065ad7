// How a test steers the test device, through the plugin's one other export.
#pragma once

#include <cstddef>
#include <cstdint>

#include "par/status.h"

enum class Failure : uint8_t {
    kOnce,
    kOutOfMemory,  // once, with PAR_ERROR_MEMORY
    kQueued,       // the step seems to work but does nothing, and the next wait fails
    kForGood,      // this step, and all of that device's later ones
};

// It may be read and written while no call is running.
struct DeviceControl {
    // Allocations, releases, copies, estimates, launches and waits are steps.
    size_t steps = 0;
    size_t failing_step = SIZE_MAX;
    Failure failure = Failure::kOnce;
    bool is_full = false;  // every allocation fails
    bool declines = false;
    bool run_declines = false;
    double estimate = 0;
    double bytes_per_second = 2e10;
    uint32_t current_device = 0;

    size_t probes = 0;
    size_t live_allocations = 0;
    size_t launches = 0;
    size_t runs = 0;  // These are the calls of `run`, which are not counted as launches.
    size_t copies = 0;
    size_t trims = 0;
    bool has_queued_work = false;
    void* last_stream = nullptr;
    uint32_t last_device = 0;
};

extern "C" PAR_API DeviceControl* test_device_control();
