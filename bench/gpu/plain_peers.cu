// The runtime's copy and memset, and the kernels that a programmer would write for want of a library's.
#include <algorithm>

#include "for_each.cuh"
#include "operators.cuh"

namespace bench {
namespace {

constexpr const char* kKernel = "a plain kernel";

// The rows with few groups or bins have at most this many.
constexpr int kMostLocalSums = 256;
// This many work-groups fill any GPU, and are few enough that adding up their sums costs little.
constexpr int kSummingGroups = 2048;
// A thread loads this many elements before it adds any, so that the loads overlap.
constexpr int kItemsPerThread = 4;

Error copy(Job& job) {
    return GPU_API(MemcpyAsync)(job.out[0].data, job.in[0].data, job.in[0].size * sizeof(int),
                                GPU_API(MemcpyDeviceToDevice), nullptr);
}

Error set_output(Job& job, int byte) {
    return GPU_API(MemsetAsync)(job.out[0].data, byte, job.out[0].size * sizeof(int), nullptr);
}

Error fill(Job& job) { return set_output(job, kFillValue & 0xff); }

struct Gather {
    const int* in;
    const int* indices;
    int* out;
    __device__ void operator()(int i) const { out[i] = in[indices[i]]; }
};

Error gather(Job& job) {
    return for_each(job.size, Gather{job.input<int>(0), job.input<int>(1), job.output<int>(0)});
}

template <bool kHasMask>
struct Scatter {
    const int* in;
    const int* indices;
    const int* mask;
    int* out;

    __device__ void operator()(int i) const {
        if (!kHasMask || mask[i] != 0) out[indices[i]] = in[i];
    }
};

template <bool kHasMask>
Error scatter(Job& job) {
    return for_each(job.size, Scatter<kHasMask>{job.input<int>(0), job.input<int>(1), job.input<int>(2),
                                                job.output<int>(0)});
}

struct Stencil {
    LaplacianAt laplacian;
    float* out;
    __device__ void operator()(int i) const { out[i] = laplacian(i); }
};

Error stencil(Job& job) {
    return for_each(job.input_size(0),
                    Stencil{{job.input<float>(0), job.input_size(0)}, job.output<float>(0)});
}

// It adds each value to the sum of its key's bin, first in local memory.
template <class T, class Key, class BinOf>
__global__ void sum_locally_kernel(const T* values, const Key* keys, int size, BinOf bin_of, T* sums,
                                   int bins) {
    __shared__ T local[kMostLocalSums];
    const int thread = static_cast<int>(threadIdx.x);
    for (int bin = thread; bin < bins; bin += kGroupSize) local[bin] = 0;
    __syncthreads();
    constexpr int kTile = kGroupSize * kItemsPerThread;
    for (int first = static_cast<int>(blockIdx.x) * kTile + thread; first < size;
         first += static_cast<int>(gridDim.x) * kTile) {
        T own_values[kItemsPerThread];
        Key own_keys[kItemsPerThread];
        for (int item = 0; item < kItemsPerThread; ++item) {
            const int i = first + item * kGroupSize;
            own_values[item] = i < size ? values[i] : 0;
            own_keys[item] = keys[i < size ? i : first];
        }
        for (int item = 0; item < kItemsPerThread; ++item)
            atomicAdd(&local[bin_of(own_keys[item])], own_values[item]);
    }
    __syncthreads();
    for (int bin = thread; bin < bins; bin += kGroupSize) atomicAdd(&sums[bin], local[bin]);
}

template <class T, class Key, class BinOf>
Error sum_locally(Job& job, BinOf bin_of) {
    if (job.output_size(0) > kMostLocalSums) return GPU_API(ErrorInvalidValue);
    const int groups = std::min(kSummingGroups, job.size / (kGroupSize * kItemsPerThread) + 1);
    GPU_LAUNCH((sum_locally_kernel<T, Key, BinOf>), groups, kGroupSize, nullptr, job.input<T>(0),
               job.input<Key>(1), job.size, bin_of, job.output<T>(0), job.output_size(0));
    return GPU_API(GetLastError)();
}

template <class T>
struct AddToGroup {
    const T* in;
    const int* groups;
    T* sums;
    __device__ void operator()(int i) const { atomicAdd(&sums[groups[i]], in[i]); }
};

template <class T>
Error add_to_groups(Job& job) {
    return for_each(job.size, AddToGroup<T>{job.input<T>(0), job.input<int>(1), job.output<T>(0)});
}

template <class T>
Error scatter_reduce(Job& job) {
    return job.output_size(0) <= kMostLocalSums ? sum_locally<T, int>(job, Identity())
                                                : add_to_groups<T>(job);
}

struct SumOfSegment {
    const int* in;
    const int* offsets;
    int* sums;

    __device__ void operator()(int i) const {
        int sum = 0;
        for (int k = offsets[i]; k < offsets[i + 1]; ++k) sum += in[k];
        sums[i] = sum;
    }
};

Error sum_segments(Job& job) {
    return for_each(job.segments(), SumOfSegment{job.input<int>(0), job.offsets(), job.output<int>(0)});
}

struct EvenBin {
    float scale;
    __device__ int operator()(float x) const { return static_cast<int>((x - kLowestSample) * scale); }
};

struct BinByEdges {
    const float* edges;
    int bins;

    __device__ int operator()(float x) const {
        const int edge = lower_bound(edges, bins, x);
        return edges[edge] == x ? edge : edge - 1;
    }
};

template <class BinOf>
Error weighted_histogram(Job& job, BinOf bin_of) {
    const Error error = set_output(job, 0);
    return error != 0 ? error : sum_locally<float, float>(job, bin_of);
}

Error weighted_histogram_even(Job& job) {
    return weighted_histogram(
        job, EvenBin{static_cast<float>(job.output_size(0)) / (kHighestSample - kLowestSample)});
}

Error weighted_histogram_edges(Job& job) {
    return weighted_histogram(job, BinByEdges{job.input<float>(2), job.output_size(0)});
}

}  // namespace

std::vector<Peer> plain_peers() {
    return {{"copy", "the runtime's copy", copy},
            {"fill", "the runtime's memset", fill},
            {"transform_shaped", kKernel, stencil},
            {"forall loops", kKernel, sum_segments},
            {"forall atomics", kKernel, add_to_groups<int>},
            {"gather", kKernel, gather},
            {"scatter", kKernel, scatter<false>},
            {"scatter_unique", kKernel, scatter<false>},
            {"scatter_if", kKernel, scatter<true>},
            {"scatter_reduce i32", kKernel, scatter_reduce<int>},
            {"scatter_reduce f32", kKernel, scatter_reduce<float>},
            {"weighted_histogram_even", kKernel, weighted_histogram_even},
            {"weighted_histogram_edges", kKernel, weighted_histogram_edges}};
}

}  // namespace bench
