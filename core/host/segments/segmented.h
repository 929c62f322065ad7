// Folds and sorts of each segment, or of each run of equal keys.
#pragma once

#include "host/runtime/host.h"

namespace libpar::host {

void segmented_fold(const Host& host, const Fold& fold);
void segmented_sort(const Host& host, const Sort& sort);
void fold_by_key(const Host& host, const Fold& fold);
void run_length_encode(const Host& host, const Fold& fold);

// fold_by_key takes one of these two paths. The offsets are known to be good.
void fold_segments(const Host& host, const Fold& fold, const par_array& offsets);
void fold_runs_with_builtin(const Host& host, const Fold& fold);

}  // namespace libpar::host
