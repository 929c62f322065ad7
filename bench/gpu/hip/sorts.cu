#include "rocprim.cuh"

#include <rocprim/device/device_radix_sort.hpp>
#include <rocprim/device/device_segmented_radix_sort.hpp>

namespace bench {
namespace {

using Key = uint32_t;

#ifdef PAR_IS_EMULATED
// rocPRIM's warp sort shuffles inside a branch, after which the emulation's lanes do not reconverge.
using Segmented = rocprim::segmented_radix_sort_config<4, 4, rocprim::kernel_config<64, 4>,
                                                       rocprim::DisabledWarpSortConfig>;
#else
using Segmented = rocprim::default_config;
#endif

// A sort by double buffers never copies its results back.
template <class T>
rocprim::double_buffer<T> buffers(Job& job, size_t k) {
    return {job.output<T>(k), job.spare<T>(k)};
}

template <class T>
Error sort(Job& job) {
    auto keys = buffers<T>(job, 0);
    const Error error = rocprim::radix_sort_keys(job.workspace, job.bytes, keys, job.size);
    job.out[0].data = keys.current();
    return error;
}

Error sort_descending(Job& job) {
    auto keys = buffers<Key>(job, 0);
    const Error error = rocprim::radix_sort_keys_desc(job.workspace, job.bytes, keys, job.size);
    job.out[0].data = keys.current();
    return error;
}

Error sort_by_key(Job& job) {
    auto keys = buffers<Key>(job, 0);
    auto values = buffers<Key>(job, 1);
    const Error error = rocprim::radix_sort_pairs(job.workspace, job.bytes, keys, values, job.size);
    job.out[0].data = keys.current();
    job.out[1].data = values.current();
    return error;
}

Error argsort(Job& job) {
    return rocprim::radix_sort_pairs(job.workspace, job.bytes, job.input<Key>(0), job.spare<Key>(0),
                                     job.input<Key>(1), job.output<Key>(0), job.size);
}

Error sort_into_spare(Job& job) {
    return rocprim::radix_sort_keys_desc(job.workspace, job.bytes, job.input<Key>(0), job.spare<Key>(0),
                                         job.size);
}

Error segmented_sort(Job& job) {
    auto keys = buffers<Key>(job, 0);
    const Error error = rocprim::segmented_radix_sort_keys<Segmented>(
        job.workspace, job.bytes, keys, job.size, job.segments(), job.offsets(), job.offsets() + 1);
    job.out[0].data = keys.current();
    return error;
}

Error segmented_sort_by_key(Job& job) {
    auto keys = buffers<Key>(job, 0);
    auto values = buffers<Key>(job, 1);
    const Error error = rocprim::segmented_radix_sort_pairs<Segmented>(
        job.workspace, job.bytes, keys, values, job.size, job.segments(), job.offsets(), job.offsets() + 1);
    job.out[0].data = keys.current();
    job.out[1].data = values.current();
    return error;
}

Error segmented_argsort(Job& job) {
    return rocprim::segmented_radix_sort_pairs<Segmented>(
        job.workspace, job.bytes, job.input<Key>(0), job.spare<Key>(0), job.input<Key>(2), job.output<Key>(0),
        job.size, job.segments(), job.offsets(), job.offsets() + 1);
}

Error segmented_sort_into_spare(Job& job) {
    return rocprim::segmented_radix_sort_keys<Segmented>(job.workspace, job.bytes, job.input<Key>(0),
                                                         job.spare<Key>(0), job.size, job.segments(),
                                                         job.offsets(), job.offsets() + 1);
}

}  // namespace

std::vector<Peer> sort_peers() {
    return {{"sort u32", kRocprim, sort<uint32_t>},
            {"sort u32 descending", kRocprim, sort_descending},
            {"sort i32", kRocprim, sort<int32_t>},
            {"sort u64", kRocprim, sort<uint64_t>},
            {"sort f32", kRocprim, sort<float>},
            {"sort_by_key", kRocprim, sort_by_key},
            {"argsort", kRocprim, argsort},
            {"top_k", "rocPRIM's sort", sort_into_spare, take_top},
            {"segmented_sort", kRocprim, segmented_sort},
            {"segmented_sort_by_key", kRocprim, segmented_sort_by_key},
            {"segmented_argsort", kRocprim, segmented_argsort},
            {"segmented_top_k", "rocPRIM's segmented sort", segmented_sort_into_spare, take_top_of_segments}};
}

}  // namespace bench
