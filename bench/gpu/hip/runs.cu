// Selections, and work on runs of equal keys.
#include "rocprim.cuh"

#include <rocprim/device/device_partition.hpp>
#include <rocprim/device/device_reduce_by_key.hpp>
#include <rocprim/device/device_run_length_encode.hpp>
#include <rocprim/device/device_scan_by_key.hpp>
#include <rocprim/device/device_select.hpp>

namespace bench {

Error select_positive(Job& job, int* in) {
    return rocprim::select(job.workspace, job.bytes, in, job.output<int>(0), job.device_count, job.size,
                           IsPositive());
}

namespace {

constexpr const char* kByKey = "rocPRIM's call by key";

Error copy_if(Job& job) { return select_positive(job, job.input<int>(0)); }

Error partition(Job& job) {
    return rocprim::partition(job.workspace, job.bytes, job.input<int>(0), job.output<int>(0),
                              job.device_count, job.size, IsPositive());
}

Error unique(Job& job) {
    return rocprim::unique(job.workspace, job.bytes, job.input<int>(0), job.output<int>(0), job.device_count,
                           job.size);
}

Error unique_by_key(Job& job) {
    return rocprim::unique_by_key(job.workspace, job.bytes, job.input<int>(0), job.input<int>(1),
                                  job.output<int>(0), job.output<int>(1), job.device_count, job.size);
}

Error run_length_encode(Job& job) {
    return rocprim::run_length_encode(job.workspace, job.bytes, job.input<int>(0), job.size,
                                      job.output<int>(0), job.output<int>(1), job.device_count);
}

template <class T>
Error reduce_by_key(Job& job) {
    return rocprim::reduce_by_key(job.workspace, job.bytes, job.input<int>(0), job.input<T>(1), job.size,
                                  job.output<int>(0), job.output<T>(1), job.device_count);
}

template <class T>
Error reduce_by_segment_number(Job& job) {
    return rocprim::reduce_by_key(job.workspace, job.bytes, job.input<int>(2), job.input<T>(0), job.size,
                                  job.spare<int>(0), job.output<T>(0), job.spare<int>(1));
}

// `kKeys` and `kValues` say which inputs those are.
template <class T, size_t kKeys, size_t kValues>
Error inclusive_scan_by_key(Job& job) {
    return rocprim::inclusive_scan_by_key(job.workspace, job.bytes, job.input<int>(kKeys),
                                          job.input<T>(kValues), job.output<T>(0), job.size);
}

template <size_t kKeys, size_t kValues>
Error exclusive_scan_by_key(Job& job) {
    return rocprim::exclusive_scan_by_key(job.workspace, job.bytes, job.input<int>(kKeys),
                                          job.input<int>(kValues), job.output<int>(0), 0, job.size);
}

}  // namespace

std::vector<Peer> run_peers() {
    return {{"copy_if", kRocprim, copy_if},
            {"remove_if", kRocprim, copy_if},
            {"partition", kRocprim, partition, reverse_rejected},
            {"unique", kRocprim, unique},
            {"unique_by_key", kRocprim, unique_by_key},
            {"run_length_encode", kRocprim, run_length_encode},
            {"reduce_by_key i32", kRocprim, reduce_by_key<int>},
            {"reduce_by_key f32", kRocprim, reduce_by_key<float>},
            {"inclusive_scan_by_key i32", kRocprim, inclusive_scan_by_key<int, 0, 1>},
            {"inclusive_scan_by_key f32", kRocprim, inclusive_scan_by_key<float, 0, 1>},
            {"exclusive_scan_by_key i32", kRocprim, exclusive_scan_by_key<0, 1>},
            {"segmented_reduce i32", kByKey, reduce_by_segment_number<int>},
            {"segmented_reduce f32", kByKey, reduce_by_segment_number<float>},
            {"segmented_inclusive_scan i32", kByKey, inclusive_scan_by_key<int, 2, 0>},
            {"segmented_inclusive_scan f32", kByKey, inclusive_scan_by_key<float, 2, 0>},
            {"segmented_exclusive_scan i32", kByKey, exclusive_scan_by_key<2, 0>}};
}

}  // namespace bench
