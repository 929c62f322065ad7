#include "host/host.h"

#include "support/float_mode.h"

namespace libpar::host {

void run(const Host& host, const Request& request) {
    if (request.size == 0 && request.algorithm != Algorithm::kReduce) return;
    const StandardFloatMode mode;
    switch (request.algorithm) {
        case Algorithm::kSort:
        case Algorithm::kArgsort: return radix_sort(host, request);
        case Algorithm::kSortByComparison: return comparison_sort(host, request);
        case Algorithm::kInclusiveScan:
        case Algorithm::kExclusiveScan: return scan(host, request);
        case Algorithm::kReduce: return reduce(host, request);
        case Algorithm::kTransform: return transform(host, request);
        case Algorithm::kCopy: return copy(host, request.inputs[0], request.outputs[0]);
        case Algorithm::kParallelFor: return parallel_for(host, request);
    }
}

}  // namespace libpar::host
