// What each file of CUB's and Thrust's peers shares.
#pragma once

#include <thrust/system/cuda/execution_policy.h>

#include <cub/version.cuh>
#include <new>

#include "../finishes.h"
#include "../operators.cuh"

// CUB 2.8, of CUDA 12.9, has transforms and merges, and changed its operators and ArgMin.
#define BENCH_HAS_NEW_CUB (CUB_VERSION >= 200800)

namespace bench {

inline constexpr const char* kCub = "CUB";
inline constexpr const char* kThrust = "Thrust";

// Thrust takes its scratch from a spare, so that it is not timed allocating.
class SpareAllocator {
public:
    using value_type = char;

    explicit SpareAllocator(const Job& job) : next_(job.spare<char>(0)), end_(next_ + job.spare_bytes) {}

    char* allocate(std::ptrdiff_t bytes) {
        constexpr std::ptrdiff_t kAlignment = 256;  // as cudaMalloc's
        const std::ptrdiff_t taken = (bytes + kAlignment - 1) / kAlignment * kAlignment;
        if (taken > end_ - next_) throw std::bad_alloc();
        next_ += taken;
        return next_ - taken;
    }
    void deallocate(char* /*data*/, size_t /*bytes*/) {}

private:
    char* next_;
    char* end_;
};

// It gives `call` a policy that waits only where a result needs it. Thrust throws its errors.
template <class Call>
Error with_thrust(const Job& job, Call call) {
    SpareAllocator allocator(job);
    call(thrust::cuda::par_nosync(allocator));
    return 0;
}

}  // namespace bench
