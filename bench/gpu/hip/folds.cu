// Scans and reduces, of whole arrays and by segment.
#include "rocprim.cuh"

#include <rocprim/device/device_reduce.hpp>
#include <rocprim/device/device_scan.hpp>
#include <rocprim/device/device_segmented_reduce.hpp>
#include <rocprim/device/device_segmented_scan.hpp>
#include <rocprim/iterator/arg_index_iterator.hpp>
#include <rocprim/iterator/counting_iterator.hpp>
#include <rocprim/iterator/transform_iterator.hpp>

namespace bench {
namespace {

constexpr const char* kReduce = "rocPRIM's reduce";

template <class Function>
auto at_each_position(Function function) {
    return rocprim::make_transform_iterator(rocprim::counting_iterator<int>(0), function);
}

template <class T, class Combine = rocprim::plus<T>>
Error inclusive_scan(Job& job) {
    return rocprim::inclusive_scan(job.workspace, job.bytes, job.input<T>(0), job.output<T>(0), job.size,
                                   Combine());
}

Error exclusive_scan(Job& job) {
    return rocprim::exclusive_scan(job.workspace, job.bytes, job.input<int>(0), job.output<int>(0), 0,
                                   job.size, rocprim::plus<int>());
}

template <class T>
Error sum(Job& job) {
    return rocprim::reduce(job.workspace, job.bytes, job.input<T>(0), job.output<T>(0), T{0}, job.size,
                           rocprim::plus<T>());
}

Error dot_product(Job& job) {
    return rocprim::reduce(job.workspace, job.bytes,
                           at_each_position(ProductAt{job.input<float>(0), job.input<float>(1)}),
                           job.output<float>(0), 0.0F, job.size, rocprim::plus<float>());
}

Error minmax(Job& job) {
    return rocprim::reduce(job.workspace, job.bytes,
                           rocprim::make_transform_iterator(job.input<float>(0), RangeOf()),
                           job.output<Range>(0), kEmptyRange, job.size, JoinRanges());
}

template <class PositionIf>
Error find(Job& job) {
    return rocprim::reduce(job.workspace, job.bytes,
                           at_each_position(PositionIf{job.input<int>(0), job.size}), job.device_count,
                           job.size, job.size, Least());
}

// hipCUB makes its ArgMin and ArgMax from rocPRIM in this way.
using Numbered = rocprim::arg_index_iterator<float*, int>;
using Extreme = Numbered::value_type;

template <bool kIsMax>
struct FirstExtreme {
    static Extreme identity(const Job& job) { return {job.size, kIsMax ? -FLT_MAX : FLT_MAX}; }

    __host__ __device__ Extreme operator()(const Extreme& a, const Extreme& b) const {
        const bool is_beyond = kIsMax ? b.value > a.value : b.value < a.value;
        return is_beyond || (b.value == a.value && b.key < a.key) ? b : a;
    }
};

template <class Combine>
Error extreme(Job& job) {
    return rocprim::reduce(job.workspace, job.bytes, Numbered(job.input<float>(0)), job.spare<Extreme>(0),
                           Combine::identity(job), job.size, Combine());
}

template <class Combine>
Error segmented_extreme(Job& job) {
    return rocprim::segmented_reduce(job.workspace, job.bytes, Numbered(job.input<float>(0)),
                                     job.spare<Extreme>(0), job.segments(), job.offsets(), job.offsets() + 1,
                                     Combine(), Combine::identity(job));
}

template <class T>
Error segmented_sum(Job& job) {
    return rocprim::segmented_reduce(job.workspace, job.bytes, job.input<T>(0), job.output<T>(0),
                                     job.segments(), job.offsets(), job.offsets() + 1, rocprim::plus<T>(),
                                     T{0});
}

template <class T>
Error segmented_inclusive_scan(Job& job) {
    return rocprim::segmented_inclusive_scan(job.workspace, job.bytes, job.input<T>(0), job.output<T>(0),
                                             job.segments(), job.offsets(), job.offsets() + 1,
                                             rocprim::plus<T>());
}

Error segmented_exclusive_scan(Job& job) {
    return rocprim::segmented_exclusive_scan(job.workspace, job.bytes, job.input<int>(0), job.output<int>(0),
                                             job.segments(), job.offsets(), job.offsets() + 1, 0,
                                             rocprim::plus<int>());
}

}  // namespace

std::vector<Peer> fold_peers() {
    return {{"inclusive_scan i32", kRocprim, inclusive_scan<int>},
            {"inclusive_scan f32", kRocprim, inclusive_scan<float>},
            {"inclusive_scan by an expression", kRocprim, inclusive_scan<int, LastNonZero>},
            {"exclusive_scan i32", kRocprim, exclusive_scan},
            {"reduce i32", kRocprim, sum<int>},
            {"reduce f32", kRocprim, sum<float>},
            {"transform_reduce", kRocprim, dot_product},
            {"argmin", kReduce, extreme<FirstExtreme<false>>, take_positions},
            {"argmax", kReduce, extreme<FirstExtreme<true>>, take_positions},
            {"minmax", kReduce, minmax},
            {"find_if", kReduce, find<PositionIfNegative>},
            {"any_of", kReduce, find<PositionIfNegative>, answer_whether_found},
            {"all_of", kReduce, find<PositionIfNegative>, answer_whether_none_found},
            {"is_sorted", kReduce, find<PositionIfDescent>, answer_whether_none_found},
            {"segmented_reduce i32", kRocprim, segmented_sum<int>},
            {"segmented_reduce f32", kRocprim, segmented_sum<float>},
            {"segmented_inclusive_scan i32", kRocprim, segmented_inclusive_scan<int>},
            {"segmented_inclusive_scan f32", kRocprim, segmented_inclusive_scan<float>},
            {"segmented_exclusive_scan i32", kRocprim, segmented_exclusive_scan},
            {"segmented_argmin", "rocPRIM's segmented reduce", segmented_extreme<FirstExtreme<false>>,
             take_positions},
            {"segmented_argmax", "rocPRIM's segmented reduce", segmented_extreme<FirstExtreme<true>>,
             take_positions}};
}

}  // namespace bench
