#pragma once

#include "conformance/trial.h"

namespace conformance {

Trial sort_trial(const Column& keys, par_order order, Layout layout);
Trial sort_by_key_trial(const Column& keys, const Column& values, par_order order, Layout key_layout,
                        Layout value_layout);
Trial argsort_trial(const Column& keys, par_type index_type, par_order order, Layout key_layout,
                    Layout index_layout);

}  // namespace conformance
