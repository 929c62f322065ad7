#include "request/data_check.h"

namespace libpar {

FaultSite::FaultSite(const Request& request)
    : algorithm(request.algorithm),
      limit(algorithm == Algorithm::kGather    ? request.inputs[0].size
            : algorithm == Algorithm::kScatter ? request.outputs[0].size
                                               : request.size) {}

Error FaultSite::error(FaultCode code) const {
    const FaultCode position = code / 2;
    if (code % 2 != 0)
        return {PAR_ERROR_ARGUMENT,
                concat("init is NULL, but segment ", position - 1,
                       " is empty and needs one: only a built-in operator has an identity")};
    if (is_segmented(algorithm))
        return {PAR_ERROR_INDEX,
                concat("offsets[", position, "] is below the offset before it, or outside 0 to ", limit)};
    if (algorithm == Algorithm::kHistogram)
        return {PAR_ERROR_INDEX, concat("edges[", position, "] is below the edge before it, or a NaN")};
    return {PAR_ERROR_INDEX, concat("indices[", position,
                                    "] is out of range: ", algorithm == Algorithm::kGather ? "in" : "out",
                                    " has ", counted(limit, "element"))};
}

}  // namespace libpar
