// What kernels that were compiled ahead ask of the emulation's library.
#pragma once

#include <hip/hip_runtime_api.h>

#include <cstdint>
#include <functional>

#include "emulated_kernel.h"

#pragma GCC visibility push(default)
namespace emulation {

// What the lanes of a wavefront brought to one of its operations.
struct Meeting {
    uint64_t present;
    uint64_t votes;  // the lanes whose value is not 0
    int values[64];
};

const Meeting& meet_wavefront(int value);

void queue_launch(hipStream_t stream, dim3 groups, dim3 threads, std::function<void()> kernel);

// As a real program registers its code objects when it is loaded.
bool register_wavefront_size(unsigned size);

}  // namespace emulation
#pragma GCC visibility pop
