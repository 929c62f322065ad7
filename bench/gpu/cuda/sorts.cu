#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>

#include "cub.cuh"

namespace bench {
namespace {

using Key = uint32_t;
using Radix = cub::DeviceRadixSort;
using Segmented = cub::DeviceSegmentedSort;

// A sort by double buffers never copies its results back.
template <class T>
cub::DoubleBuffer<T> buffers(Job& job, size_t k) {
    return {job.output<T>(k), job.spare<T>(k)};
}

template <class T>
Error sort(Job& job) {
    auto keys = buffers<T>(job, 0);
    const Error error = Radix::SortKeys(job.workspace, job.bytes, keys, job.size);
    job.out[0].data = keys.Current();
    return error;
}

Error sort_descending(Job& job) {
    auto keys = buffers<Key>(job, 0);
    const Error error = Radix::SortKeysDescending(job.workspace, job.bytes, keys, job.size);
    job.out[0].data = keys.Current();
    return error;
}

Error sort_by_key(Job& job) {
    auto keys = buffers<Key>(job, 0);
    auto values = buffers<Key>(job, 1);
    const Error error = Radix::SortPairs(job.workspace, job.bytes, keys, values, job.size);
    job.out[0].data = keys.Current();
    job.out[1].data = values.Current();
    return error;
}

Error argsort(Job& job) {
    return Radix::SortPairs(job.workspace, job.bytes, job.input<Key>(0), job.spare<Key>(0), job.input<Key>(1),
                            job.output<Key>(0), job.size);
}

Error sort_into_spare(Job& job) {
    return Radix::SortKeysDescending(job.workspace, job.bytes, job.input<Key>(0), job.spare<Key>(0),
                                     job.size);
}

Error segmented_sort(Job& job) {
    auto keys = buffers<Key>(job, 0);
    const Error error = Segmented::SortKeys(job.workspace, job.bytes, keys, job.size, job.segments(),
                                            job.offsets(), job.offsets() + 1);
    job.out[0].data = keys.Current();
    return error;
}

Error segmented_sort_by_key(Job& job) {
    auto keys = buffers<Key>(job, 0);
    auto values = buffers<Key>(job, 1);
    const Error error = Segmented::StableSortPairs(job.workspace, job.bytes, keys, values, job.size,
                                                   job.segments(), job.offsets(), job.offsets() + 1);
    job.out[0].data = keys.Current();
    job.out[1].data = values.Current();
    return error;
}

Error segmented_argsort(Job& job) {
    return Segmented::StableSortPairs(job.workspace, job.bytes, job.input<Key>(0), job.spare<Key>(0),
                                      job.input<Key>(2), job.output<Key>(0), job.size, job.segments(),
                                      job.offsets(), job.offsets() + 1);
}

Error segmented_sort_into_spare(Job& job) {
    return Segmented::SortKeys(job.workspace, job.bytes, job.input<Key>(0), job.spare<Key>(0), job.size,
                               job.segments(), job.offsets(), job.offsets() + 1);
}

}  // namespace

std::vector<Peer> sort_peers() {
    return {{"sort u32", kCub, sort<uint32_t>},
            {"sort u32 descending", kCub, sort_descending},
            {"sort i32", kCub, sort<int32_t>},
            {"sort u64", kCub, sort<uint64_t>},
            {"sort f32", kCub, sort<float>},
            {"sort_by_key", kCub, sort_by_key},
            {"argsort", kCub, argsort},
            {"top_k", "CUB's sort", sort_into_spare, take_top},
            {"segmented_sort", kCub, segmented_sort},
            {"segmented_sort_by_key", kCub, segmented_sort_by_key},
            {"segmented_argsort", kCub, segmented_argsort},
            {"segmented_top_k", "CUB's segmented sort", segmented_sort_into_spare, take_top_of_segments}};
}

}  // namespace bench
