// Searches, merges and set operations.
#include <thrust/binary_search.h>
#include <thrust/merge.h>
#include <thrust/set_operations.h>

#include "cub.cuh"

#if BENCH_HAS_NEW_CUB
#include <cub/device/device_merge.cuh>
#endif

namespace bench {
namespace {

// It calls `algorithm` with a policy, the ranges of the first two inputs, and the first output.
template <class Algorithm>
Error on_ranges(Job& job, Algorithm algorithm) {
    int* a = job.input<int>(0);
    int* b = job.input<int>(1);
    return with_thrust(job, [&](auto policy) {
        algorithm(policy, a, a + job.input_size(0), b, b + job.input_size(1), job.output<int>(0));
    });
}

template <class Algorithm>
Error on_sets(Job& job, Algorithm algorithm) {
    return on_ranges(job, [&](auto... all) { job.count = algorithm(all...) - job.output<int>(0); });
}

Error lower_bound(Job& job) {
    return on_ranges(job, [](auto... all) { thrust::lower_bound(all...); });
}

Error upper_bound(Job& job) {
    return on_ranges(job, [](auto... all) { thrust::upper_bound(all...); });
}

Error binary_search(Job& job) {
    return on_ranges(job, [](auto... all) { thrust::binary_search(all...); });
}

Error set_union(Job& job) {
    return on_sets(job, [](auto... all) { return thrust::set_union(all...); });
}

Error set_intersection(Job& job) {
    return on_sets(job, [](auto... all) { return thrust::set_intersection(all...); });
}

Error set_difference(Job& job) {
    return on_sets(job, [](auto... all) { return thrust::set_difference(all...); });
}

Error set_symmetric_difference(Job& job) {
    return on_sets(job, [](auto... all) { return thrust::set_symmetric_difference(all...); });
}

#if BENCH_HAS_NEW_CUB
constexpr const char* kMerge = kCub;

Error merge(Job& job) {
    return cub::DeviceMerge::MergeKeys(job.workspace, job.bytes, job.input<int>(0), job.input_size(0),
                                       job.input<int>(1), job.input_size(1), job.output<int>(0));
}

Error merge_by_key(Job& job) {
    return cub::DeviceMerge::MergePairs(job.workspace, job.bytes, job.input<int>(0), job.input<int>(2),
                                        job.input_size(0), job.input<int>(1), job.input<int>(3),
                                        job.input_size(1), job.output<int>(0), job.output<int>(1));
}
#else
constexpr const char* kMerge = kThrust;

Error merge(Job& job) {
    return on_ranges(job, [](auto... all) { thrust::merge(all...); });
}

Error merge_by_key(Job& job) {
    return on_ranges(job, [&](auto policy, int* a, int* a_end, int* b, int* b_end, int* out) {
        thrust::merge_by_key(policy, a, a_end, b, b_end, job.input<int>(2), job.input<int>(3), out,
                             job.output<int>(1));
    });
}
#endif

}  // namespace

std::vector<Peer> ordered_peers() {
    return {{"lower_bound", kThrust, lower_bound},
            {"upper_bound", kThrust, upper_bound},
            {"binary_search", kThrust, binary_search},
            {"merge", kMerge, merge},
            {"merge_by_key", kMerge, merge_by_key},
            {"set_union", kThrust, set_union},
            {"set_intersection", kThrust, set_intersection},
            {"set_difference", kThrust, set_difference},
            {"set_symmetric_difference", kThrust, set_symmetric_difference}};
}

}  // namespace bench
