#pragma once

#include "conformance/trial.h"

namespace conformance {

enum class Bound : uint8_t { kLower, kUpper };
enum class TopOutputs : uint8_t { kBoth, kKeys, kIndices };

Trial search_trial(Bound bound, const Column& sorted_keys, const Column& needles, par_type position_type,
                   par_order order);

// `values` has a's and then b's.
Trial merge_trial(const Column& a, const Column& b, const std::optional<Column>& values, par_order order);

Trial top_k_trial(const Column& keys, size_t k, TopOutputs outputs, par_type index_type, par_order order);

}  // namespace conformance
