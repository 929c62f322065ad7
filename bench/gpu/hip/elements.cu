// Transforms and histograms.
#include "rocprim.cuh"

#include <rocprim/device/device_adjacent_difference.hpp>
#include <rocprim/device/device_histogram.hpp>
#include <rocprim/device/device_transform.hpp>
#include <rocprim/iterator/counting_iterator.hpp>

namespace bench {
namespace {

constexpr const char* kTransform = "rocPRIM's transform";

Error axpy(Job& job) {
    return rocprim::transform(job.input<float>(0), job.input<float>(1), job.output<float>(0), job.size,
                              Axpy());
}

Error sequence(Job& job) {
    return rocprim::transform(rocprim::counting_iterator<int>(0), job.output<int>(0), job.size, Identity());
}

Error stencil(Job& job) {
    return rocprim::transform(rocprim::counting_iterator<int>(0), job.output<float>(0), job.input_size(0),
                              LaplacianAt{job.input<float>(0), job.input_size(0)});
}

Error gather(Job& job) {
    return rocprim::transform(job.input<int>(1), job.output<int>(0), job.size, ElementAt{job.input<int>(0)});
}

Error adjacent_difference(Job& job) {
    return rocprim::adjacent_difference(job.workspace, job.bytes, job.input<int>(0), job.output<int>(0),
                                        job.size, rocprim::minus<int>());
}

Error histogram_even(Job& job) {
    return rocprim::histogram_even(job.workspace, job.bytes, job.input<float>(0), job.size,
                                   job.output<unsigned>(0), job.output_size(0) + 1, kLowestSample,
                                   kHighestSample);
}

Error histogram_edges(Job& job) {
    return rocprim::histogram_range(job.workspace, job.bytes, job.input<float>(0), job.size,
                                    job.output<unsigned>(0), job.input_size(1), job.input<float>(1));
}

}  // namespace

std::vector<Peer> element_peers() {
    return {{"transform", kRocprim, axpy},
            {"sequence", kTransform, sequence},
            {"transform_shaped", kTransform, stencil},
            {"gather", kTransform, gather},
            {"adjacent_difference", kRocprim, adjacent_difference},
            {"histogram_even", kRocprim, histogram_even},
            {"histogram_edges", kRocprim, histogram_edges}};
}

}  // namespace bench
