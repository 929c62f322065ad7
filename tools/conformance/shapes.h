#pragma once

#include "conformance/trial.h"

namespace conformance {

// A seven-point stencil of f32.
Trial stencil_trial(const std::array<size_t, 3>& extents, par_layout layout);

}  // namespace conformance
