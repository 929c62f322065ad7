#include "gpu/algorithms/algorithm.h"

namespace gpu {
namespace {

std::unique_ptr<Algorithm> make_fold(const par_request& request) {
    const par_fold_operands& fold = *request.operands.fold;
    if (fold.results == PAR_FOLD_POSITION || fold.results == PAR_FOLD_MIN_AND_MAX)
        return make_extremes(request);
    if (fold.keys != nullptr) return make_fold_by_key(request);
    return fold.offsets != nullptr ? make_fold_by_segment(request) : make_whole_fold(request);
}

}  // namespace

std::unique_ptr<Algorithm> algorithm_for(const par_request& request) {
    switch (request.family) {
        case PAR_CAN_MAP: return make_transform(request);
        case PAR_CAN_FOLD: return make_fold(request);
        case PAR_CAN_SORT:
            return request.operands.sort->offsets != nullptr ? make_segmented_sort(request)
                                                             : make_top_k(request);
        case PAR_CAN_SELECT: return make_select(request);
        case PAR_CAN_SCATTER:
            return request.operands.scatter->indices != nullptr ? make_last_value_scatter(request)
                                                                : make_histogram(request);
        case PAR_CAN_GROUP:
            return request.operands.group->builtins != nullptr ? make_group_by(request)
                                                               : make_last_value_scatter(request);
        case PAR_CAN_FORALL: return make_forall(request);
        case PAR_CAN_SEARCH: return make_search(request);
        default: return make_merge(request);
    }
}

}  // namespace gpu
