// Scans and reduces, of whole arrays and by segment.
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>

#include "cub.cuh"

namespace bench {
namespace {

using Reduce = cub::DeviceReduce;
using Scan = cub::DeviceScan;
using Segmented = cub::DeviceSegmentedReduce;
using Extreme = cub::KeyValuePair<int, float>;

constexpr const char* kReduce = "CUB's reduce";

template <class Function>
auto at_each_position(Function function) {
    return thrust::make_transform_iterator(thrust::counting_iterator<int>(0), function);
}

template <class T>
Error inclusive_sum(Job& job) {
    return Scan::InclusiveSum(job.workspace, job.bytes, job.input<T>(0), job.output<T>(0), job.size);
}

Error scan_by_expression(Job& job) {
    return Scan::InclusiveScan(job.workspace, job.bytes, job.input<int>(0), job.output<int>(0), LastNonZero(),
                               job.size);
}

Error exclusive_sum(Job& job) {
    return Scan::ExclusiveSum(job.workspace, job.bytes, job.input<int>(0), job.output<int>(0), job.size);
}

template <class T>
Error sum(Job& job) {
    return Reduce::Sum(job.workspace, job.bytes, job.input<T>(0), job.output<T>(0), job.size);
}

Error dot_product(Job& job) {
    return Reduce::Sum(job.workspace, job.bytes,
                       at_each_position(ProductAt{job.input<float>(0), job.input<float>(1)}),
                       job.output<float>(0), job.size);
}

Error minmax(Job& job) {
    return Reduce::Reduce(job.workspace, job.bytes,
                          thrust::make_transform_iterator(job.input<float>(0), RangeOf()),
                          job.output<Range>(0), job.size, JoinRanges(), kEmptyRange);
}

// Thrust's find_if waits for the device after each million elements, so this is quicker.
template <class PositionIf>
Error find(Job& job) {
    return Reduce::Reduce(job.workspace, job.bytes, at_each_position(PositionIf{job.input<int>(0), job.size}),
                          job.device_count, job.size, Least(), job.size);
}

#if BENCH_HAS_NEW_CUB
Error argmin(Job& job) {
    Extreme* out = job.spare<Extreme>(0);
    return Reduce::ArgMin(job.workspace, job.bytes, job.input<float>(0), &out->value, &out->key, job.size);
}

Error argmax(Job& job) {
    Extreme* out = job.spare<Extreme>(0);
    return Reduce::ArgMax(job.workspace, job.bytes, job.input<float>(0), &out->value, &out->key, job.size);
}
#else
Error argmin(Job& job) {
    return Reduce::ArgMin(job.workspace, job.bytes, job.input<float>(0), job.spare<Extreme>(0), job.size);
}

Error argmax(Job& job) {
    return Reduce::ArgMax(job.workspace, job.bytes, job.input<float>(0), job.spare<Extreme>(0), job.size);
}
#endif

template <class T>
Error segmented_sum(Job& job) {
    return Segmented::Sum(job.workspace, job.bytes, job.input<T>(0), job.output<T>(0), job.segments(),
                          job.offsets(), job.offsets() + 1);
}

Error segmented_argmin(Job& job) {
    return Segmented::ArgMin(job.workspace, job.bytes, job.input<float>(0), job.spare<Extreme>(0),
                             job.segments(), job.offsets(), job.offsets() + 1);
}

Error segmented_argmax(Job& job) {
    return Segmented::ArgMax(job.workspace, job.bytes, job.input<float>(0), job.spare<Extreme>(0),
                             job.segments(), job.offsets(), job.offsets() + 1);
}

}  // namespace

std::vector<Peer> fold_peers() {
    return {{"inclusive_scan i32", kCub, inclusive_sum<int>},
            {"inclusive_scan f32", kCub, inclusive_sum<float>},
            {"inclusive_scan by an expression", kCub, scan_by_expression},
            {"exclusive_scan i32", kCub, exclusive_sum},
            {"reduce i32", kCub, sum<int>},
            {"reduce f32", kCub, sum<float>},
            {"transform_reduce", kCub, dot_product},
            {"argmin", kCub, argmin, take_positions},
            {"argmax", kCub, argmax, take_positions},
            {"minmax", kReduce, minmax},
            {"find_if", kReduce, find<PositionIfNegative>},
            {"any_of", kReduce, find<PositionIfNegative>, answer_whether_found},
            {"all_of", kReduce, find<PositionIfNegative>, answer_whether_none_found},
            {"is_sorted", kReduce, find<PositionIfDescent>, answer_whether_none_found},
            {"segmented_reduce i32", kCub, segmented_sum<int>},
            {"segmented_reduce f32", kCub, segmented_sum<float>},
            {"segmented_argmin", kCub, segmented_argmin, take_positions_within_segments},
            {"segmented_argmax", kCub, segmented_argmax, take_positions_within_segments}};
}

}  // namespace bench
