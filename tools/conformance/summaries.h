#pragma once

#include "conformance/check_list.h"
#include "conformance/trial.h"

namespace conformance {

// `which` is PAR_OP_MIN or PAR_OP_MAX.
Trial arg_extreme_trial(int32_t which, const Column& in, par_type position_type);
Trial minmax_trial(const Column& in);
void add_extreme_checks(CheckList& list);

Trial even_histogram_trial(const Column& in, double low, double high, size_t bins, par_type count_type);
Trial edges_histogram_trial(const Column& in, const Column& edges, par_type count_type);
void add_histogram_checks(CheckList& list);

}  // namespace conformance
