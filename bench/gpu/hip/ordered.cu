// Searches, merges and set operations.
#include "rocprim.cuh"

#include <rocprim/device/device_binary_search.hpp>
#include <rocprim/device/device_merge.hpp>

namespace bench {
namespace {

// rocPRIM has no set operations. Its merge reads the same keys, and does not have to select among them.
constexpr const char* kMerge = "rocPRIM's merge";

Error lower_bound(Job& job) {
    return rocprim::lower_bound(job.workspace, job.bytes, job.input<int>(0), job.input<int>(1),
                                job.output<int>(0), job.input_size(0), job.input_size(1));
}

Error upper_bound(Job& job) {
    return rocprim::upper_bound(job.workspace, job.bytes, job.input<int>(0), job.input<int>(1),
                                job.output<int>(0), job.input_size(0), job.input_size(1));
}

Error binary_search(Job& job) {
    return rocprim::binary_search(job.workspace, job.bytes, job.input<int>(0), job.input<int>(1),
                                  job.output<int>(0), job.input_size(0), job.input_size(1));
}

Error merge_into(Job& job, int* out) {
    return rocprim::merge(job.workspace, job.bytes, job.input<int>(0), job.input<int>(1), out,
                          job.input_size(0), job.input_size(1));
}

Error merge(Job& job) { return merge_into(job, job.output<int>(0)); }

Error merge_into_spare(Job& job) { return merge_into(job, job.spare<int>(0)); }

Error merge_by_key(Job& job) {
    return rocprim::merge(job.workspace, job.bytes, job.input<int>(0), job.input<int>(1), job.output<int>(0),
                          job.input<int>(2), job.input<int>(3), job.output<int>(1), job.input_size(0),
                          job.input_size(1));
}

template <unsigned kKept>
Error keep(Job& job) {
    const Error error = zero_dropped_keys(job, kKept);
    job.workspace = job.spares[1];
    job.bytes = job.spare_bytes;
    return error != 0 ? error : select_positive(job, job.spare<int>(0));
}

}  // namespace

std::vector<Peer> ordered_peers() {
    return {{"lower_bound", kRocprim, lower_bound},
            {"upper_bound", kRocprim, upper_bound},
            {"binary_search", kRocprim, binary_search},
            {"merge", kRocprim, merge},
            {"merge_by_key", kRocprim, merge_by_key},
            {"set_union", kMerge, merge_into_spare, keep<kOnlyInFirst | kOnlyInSecond | kInBoth>},
            {"set_intersection", kMerge, merge_into_spare, keep<kInBoth>},
            {"set_difference", kMerge, merge_into_spare, keep<kOnlyInFirst>},
            {"set_symmetric_difference", kMerge, merge_into_spare, keep<kOnlyInFirst | kOnlyInSecond>}};
}

}  // namespace bench
