#pragma once

#include "conformance/piece_folds.h"

namespace conformance {

// How a call gives an element for each run.
struct RunOutputs {
    bool has_keys = true;
    size_t spare = 0;  // room beyond the number of keys
};

Trial reduce_by_key_trial(const Column& keys, const Column& values, const PieceFold& fold,
                          RunOutputs outputs);
Trial run_length_trial(const Column& keys, par_type length_type, RunOutputs outputs);
Trial scan_by_key_trial(const Column& keys, const Column& values, const PieceFold& fold);

}  // namespace conformance
