// HIP's kernel launch syntax.
#pragma once

#include <hip/hip_runtime.h>

#define GPU_LAUNCH(kernel, groups, threads, stream, ...) \
    hipLaunchKernelGGL(kernel, dim3(groups), dim3(threads), 0, stream, __VA_ARGS__)
