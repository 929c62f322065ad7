#include "host/runtime/host.h"

#include "host/move/copy.h"
#include "host/runtime/catalogue.h"
#include "process/float_mode.h"

namespace libpar::host {

void run(const Host& host, const Request& request) {
    if (request.size == 0 && request.algorithm != Algorithm::kReduce && !runs_when_empty(request.algorithm))
        return;
    const StandardFloatMode mode;
    switch (request.algorithm) {
        case Algorithm::kSort:
        case Algorithm::kArgsort: return key_sort(host, request);
        case Algorithm::kSortByComparison: return comparison_sort(host, request);
        case Algorithm::kInclusiveScan:
        case Algorithm::kExclusiveScan: return scan(host, request);
        case Algorithm::kReduce: return reduce(host, request);
        case Algorithm::kTransform: return transform(host, request);
        case Algorithm::kGather: return gather(host, request);
        case Algorithm::kScatter: return scatter(host, request);
        case Algorithm::kFill: return fill(host, request);
        case Algorithm::kSequence: return sequence(host, request);
        case Algorithm::kCopyIf:
        case Algorithm::kUnique: return select(host, request);
        case Algorithm::kPartition: return partition(host, request);
        case Algorithm::kRunLengthEncode: return run_length_encode(host, request);
        case Algorithm::kReduceByKey:
        case Algorithm::kInclusiveScanByKey:
        case Algorithm::kExclusiveScanByKey: return fold_by_key(host, request);
        case Algorithm::kSegmentedReduce:
        case Algorithm::kSegmentedInclusiveScan:
        case Algorithm::kSegmentedExclusiveScan: return segmented_fold(host, request);
        case Algorithm::kSegmentedSort: return segmented_sort(host, request);
        case Algorithm::kLowerBound:
        case Algorithm::kUpperBound: return search(host, request);
        case Algorithm::kMerge: return merge(host, request);
        case Algorithm::kTopK: return top_k(host, request);
        case Algorithm::kArgmin:
        case Algorithm::kArgmax: return locate_extreme(host, request);
        case Algorithm::kMinmax: return minmax(host, request);
        case Algorithm::kHistogram: return histogram(host, request);
        case Algorithm::kCopy: return copy(host, request.inputs[0], request.outputs[0]);
        case Algorithm::kParallelFor: return parallel_for(host, request);
    }
}

}  // namespace libpar::host
