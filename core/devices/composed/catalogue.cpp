#include "devices/composed/catalogue.h"

namespace libpar::composed {

void run(const Target& target, const Request& request) {
    Steps steps(target, request);
    switch (request.algorithm) {
        case Algorithm::kGather:
        case Algorithm::kScatter: return move_by_checked_indices(steps, request);
        case Algorithm::kFill: return fill(steps, request.outputs[0], request.init);
        case Algorithm::kSequence: return steps.transform(request.map, {}, request.outputs[0]);
        case Algorithm::kCopyIf:
        case Algorithm::kPartition:
        case Algorithm::kUnique: return select(steps, request);
        case Algorithm::kReduceByKey:
        case Algorithm::kRunLengthEncode: return compact_runs(steps, request);
        case Algorithm::kInclusiveScanByKey:
        case Algorithm::kExclusiveScanByKey: return scan_by_key(steps, request);
        case Algorithm::kSegmentedReduce: return segmented_reduce(steps, request);
        case Algorithm::kSegmentedInclusiveScan:
        case Algorithm::kSegmentedExclusiveScan: return segmented_scan(steps, request);
        case Algorithm::kSegmentedSort: return segmented_sort(steps, request);
        case Algorithm::kLowerBound:
        case Algorithm::kUpperBound: return search(steps, request);
        case Algorithm::kMerge: return merge(steps, request);
        case Algorithm::kTopK: return top_k(steps, request);
        case Algorithm::kArgmin:
        case Algorithm::kArgmax: return locate_extreme(steps, request);
        case Algorithm::kMinmax: return minmax(steps, request);
        case Algorithm::kHistogram: return histogram(steps, request);
        default: fail(PAR_ERROR_INTERNAL, "it is not composed for devices");
    }
}

}  // namespace libpar::composed
