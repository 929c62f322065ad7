#include "data_faults.h"

namespace libpar {

FaultSite::FaultSite(const Request& request)
    : algorithm(request.algorithm),
      limit(algorithm == Algorithm::kGather    ? request.inputs[0].size
            : algorithm == Algorithm::kScatter ? request.outputs[0].size
                                               : request.size) {}

void FaultSite::report(FaultCode code) const {
    const FaultCode position = code / 2;
    if (code % 2 != 0)
        reject("init is NULL, but segment ", position - 1,
               " is empty and needs one: only a built-in operator has an identity");
    if (is_segmented(algorithm))
        fail(PAR_ERROR_INDEX, "offsets[", position, "] is below the offset before it, or outside 0 to ",
             limit);
    if (algorithm == Algorithm::kHistogram)
        fail(PAR_ERROR_INDEX, "edges[", position, "] is below the edge before it, or a NaN");
    fail(PAR_ERROR_INDEX, "indices[", position,
         "] is out of range: ", algorithm == Algorithm::kGather ? "in" : "out", " has ",
         counted(limit, "element"));
}

}  // namespace libpar
