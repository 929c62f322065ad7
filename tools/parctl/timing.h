#pragma once

#include <optional>
#include <string>

namespace parctl {

// The median seconds of one call in a strict context, on data in the backend's own memory. Nothing if
// the backend declines. Throws if it fails or is wrong.
std::optional<double> time_workload(const std::string& workload, const std::string& backend, size_t size);

}  // namespace parctl
