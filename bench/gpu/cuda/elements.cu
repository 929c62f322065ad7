// Transforms and histograms.
#include <thrust/gather.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/sequence.h>
#include <thrust/transform.h>

#include <cub/device/device_adjacent_difference.cuh>
#include <cub/device/device_histogram.cuh>

#include "cub.cuh"

#if BENCH_HAS_NEW_CUB
#include <cub/device/device_transform.cuh>
#include <cuda/functional>
#endif

namespace bench {
namespace {

#if BENCH_HAS_NEW_CUB
constexpr const char* kTransform = kCub;

// CUB makes bulk copies only of arguments whose addresses do not matter.
Error axpy(Job& job) {
    return cub::DeviceTransform::Transform(::cuda::std::make_tuple(job.input<float>(0), job.input<float>(1)),
                                           job.output<float>(0), job.size,
                                           ::cuda::proclaim_copyable_arguments(Axpy()));
}
#else
constexpr const char* kTransform = kThrust;

Error axpy(Job& job) {
    return with_thrust(job, [&](auto policy) {
        const float* x = job.input<float>(0);
        thrust::transform(policy, x, x + job.size, job.input<float>(1), job.output<float>(0), Axpy());
    });
}
#endif

Error sequence(Job& job) {
    return with_thrust(job, [&](auto policy) {
        thrust::sequence(policy, job.output<int>(0), job.output<int>(0) + job.size);
    });
}

Error stencil(Job& job) {
    return with_thrust(job, [&](auto policy) {
        const thrust::counting_iterator<int> first(0);
        thrust::transform(policy, first, first + job.input_size(0), job.output<float>(0),
                          LaplacianAt{job.input<float>(0), job.input_size(0)});
    });
}

Error gather(Job& job) {
    return with_thrust(job, [&](auto policy) {
        thrust::gather(policy, job.input<int>(1), job.input<int>(1) + job.size, job.input<int>(0),
                       job.output<int>(0));
    });
}

Error adjacent_difference(Job& job) {
    return cub::DeviceAdjacentDifference::SubtractLeftCopy(job.workspace, job.bytes, job.input<int>(0),
                                                           job.output<int>(0), job.size);
}

Error histogram_even(Job& job) {
    return cub::DeviceHistogram::HistogramEven(job.workspace, job.bytes, job.input<float>(0),
                                               job.output<unsigned>(0), job.output_size(0) + 1, kLowestSample,
                                               kHighestSample, job.size);
}

Error histogram_edges(Job& job) {
    return cub::DeviceHistogram::HistogramRange(job.workspace, job.bytes, job.input<float>(0),
                                                job.output<unsigned>(0), job.input_size(1),
                                                job.input<float>(1), job.size);
}

}  // namespace

std::vector<Peer> element_peers() {
    return {{"transform", kTransform, axpy},
            {"sequence", kThrust, sequence},
            {"transform_shaped", "Thrust's transform", stencil},
            {"gather", kThrust, gather},
            {"adjacent_difference", kCub, adjacent_difference},
            {"histogram_even", kCub, histogram_even},
            {"histogram_edges", kCub, histogram_edges}};
}

}  // namespace bench
