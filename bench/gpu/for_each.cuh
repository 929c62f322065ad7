// The obvious kernel, with a thread for each element.
#pragma once

#include "job.h"
#include "vendor_api.h"
#include "vendor_kernels.h"

namespace bench {

inline constexpr int kGroupSize = 256;

template <class Body>
__global__ void for_each_kernel(int size, Body body) {
    const int i = static_cast<int>(blockIdx.x * kGroupSize + threadIdx.x);
    if (i < size) body(i);
}

template <class Body>
Error for_each(int size, Body body) {
    if (size != 0)
        GPU_LAUNCH(for_each_kernel<Body>, (size - 1) / kGroupSize + 1, kGroupSize, nullptr, size, body);
    return GPU_API(GetLastError)();
}

// The position of the first of `sorted` that is not below `value`.
template <class T>
__device__ int lower_bound(const T* sorted, int size, T value) {
    int first = 0;
    for (int last = size; first < last;) {
        const int middle = first + (last - first) / 2;
        if (sorted[middle] < value) {
            first = middle + 1;
        } else {
            last = middle;
        }
    }
    return first;
}

}  // namespace bench
