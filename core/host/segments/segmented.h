// Folds and sorts of each segment, or of each run of equal keys.
#pragma once

#include "host/runtime/host.h"

namespace libpar::host {

class Runs;

void segmented_fold(const Host& host, const Fold& fold);
void segmented_sort(const Host& host, const Sort& sort);
void fold_by_key(const Host& host, const Fold& fold);
void run_length_encode(const Host& host, const Fold& fold);

// fold_by_key takes the first of these for an exact built-in, whose runs may be cut anywhere.
void fold_runs_in_chunks(const Host& host, const Fold& fold, const Runs& runs);
void fold_runs_as_segments(const Host& host, const Fold& fold, const Runs& runs);

}  // namespace libpar::host
