// CUDA's kernel launch syntax.
#pragma once

#include <cuda_runtime.h>

#define GPU_LAUNCH(kernel, groups, threads, stream, ...) kernel<<<groups, threads, 0, stream>>>(__VA_ARGS__)
