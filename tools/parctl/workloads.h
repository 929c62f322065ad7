// The calls that `parctl bench` times.
#pragma once

#include "conformance/trial.h"

namespace parctl {

std::vector<std::string> workload_names();

conformance::Trial make_workload(const std::string& name, size_t size);

}  // namespace parctl
