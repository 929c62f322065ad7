#pragma once

#include "conformance/trial.h"

namespace conformance {

std::vector<size_t> shuffled_indices(size_t size, uint64_t seed);

Trial gather_trial(const Column& in, const std::vector<size_t>& indices, par_type index_type);
using ScatterCall = decltype(&par_scatter);
Trial scatter_trial(const Column& in, const std::vector<size_t>& indices, par_type index_type,
                    size_t out_size, ScatterCall scatter = par_scatter);
Trial fill_trial(const Column& value, size_t size);

// `start` and `step` have one element or none.
Trial sequence_trial(par_type type, size_t size, const Column& start, const Column& step);

}  // namespace conformance
