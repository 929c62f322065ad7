#pragma once

#include "conformance/piece_folds.h"

namespace conformance {

Trial segmented_fold_trial(const Column& in, const std::vector<size_t>& offsets, par_type offset_type,
                           const PieceFold& fold);
Trial segmented_sort_trial(const Column& keys, const std::optional<Column>& values,
                           const std::vector<size_t>& offsets, par_type offset_type, par_order order);

}  // namespace conformance
