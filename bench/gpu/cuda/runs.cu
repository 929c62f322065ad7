// Selections, and work on runs of equal keys.
#include <cub/device/device_partition.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

#include "cub.cuh"

namespace bench {
namespace {

// CUB has tunings for the sum that it knows.
#if BENCH_HAS_NEW_CUB
using Sum = ::cuda::std::plus<>;
#else
using Sum = cub::Sum;
#endif

constexpr const char* kByKey = "CUB's call by key";

Error copy_if(Job& job) {
    return cub::DeviceSelect::If(job.workspace, job.bytes, job.input<int>(0), job.output<int>(0),
                                 job.device_count, job.size, IsPositive());
}

Error partition(Job& job) {
    return cub::DevicePartition::If(job.workspace, job.bytes, job.input<int>(0), job.output<int>(0),
                                    job.device_count, job.size, IsPositive());
}

Error unique(Job& job) {
    return cub::DeviceSelect::Unique(job.workspace, job.bytes, job.input<int>(0), job.output<int>(0),
                                     job.device_count, job.size);
}

Error unique_by_key(Job& job) {
    return cub::DeviceSelect::UniqueByKey(job.workspace, job.bytes, job.input<int>(0), job.input<int>(1),
                                          job.output<int>(0), job.output<int>(1), job.device_count, job.size);
}

Error run_length_encode(Job& job) {
    return cub::DeviceRunLengthEncode::Encode(job.workspace, job.bytes, job.input<int>(0), job.output<int>(0),
                                              job.output<int>(1), job.device_count, job.size);
}

template <class T>
Error reduce_by_key(Job& job) {
    return cub::DeviceReduce::ReduceByKey(job.workspace, job.bytes, job.input<int>(0), job.output<int>(0),
                                          job.input<T>(1), job.output<T>(1), job.device_count, Sum(),
                                          job.size);
}

template <class T>
Error reduce_by_segment_number(Job& job) {
    return cub::DeviceReduce::ReduceByKey(job.workspace, job.bytes, job.input<int>(2), job.spare<int>(0),
                                          job.input<T>(0), job.output<T>(0), job.spare<int>(1), Sum(),
                                          job.size);
}

// `kKeys` and `kValues` say which inputs those are.
template <class T, size_t kKeys, size_t kValues>
Error inclusive_scan_by_key(Job& job) {
    return cub::DeviceScan::InclusiveSumByKey(job.workspace, job.bytes, job.input<int>(kKeys),
                                              job.input<T>(kValues), job.output<T>(0), job.size);
}

template <size_t kKeys, size_t kValues>
Error exclusive_scan_by_key(Job& job) {
    return cub::DeviceScan::ExclusiveSumByKey(job.workspace, job.bytes, job.input<int>(kKeys),
                                              job.input<int>(kValues), job.output<int>(0), job.size);
}

}  // namespace

std::vector<Peer> run_peers() {
    return {{"copy_if", kCub, copy_if},
            {"remove_if", kCub, copy_if},
            {"partition", kCub, partition, reverse_rejected},
            {"unique", kCub, unique},
            {"unique_by_key", kCub, unique_by_key},
            {"run_length_encode", kCub, run_length_encode},
            {"reduce_by_key i32", kCub, reduce_by_key<int>},
            {"reduce_by_key f32", kCub, reduce_by_key<float>},
            {"inclusive_scan_by_key i32", kCub, inclusive_scan_by_key<int, 0, 1>},
            {"inclusive_scan_by_key f32", kCub, inclusive_scan_by_key<float, 0, 1>},
            {"exclusive_scan_by_key i32", kCub, exclusive_scan_by_key<0, 1>},
            {"segmented_reduce i32", kByKey, reduce_by_segment_number<int>},
            {"segmented_reduce f32", kByKey, reduce_by_segment_number<float>},
            {"segmented_inclusive_scan i32", kByKey, inclusive_scan_by_key<int, 2, 0>},
            {"segmented_inclusive_scan f32", kByKey, inclusive_scan_by_key<float, 2, 0>},
            {"segmented_exclusive_scan i32", kByKey, exclusive_scan_by_key<2, 0>}};
}

}  // namespace bench
