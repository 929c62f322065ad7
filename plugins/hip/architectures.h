// Checks a GPU's architecture against those that a worker was built for.
#pragma once

#include <string>

namespace hip {

// The list is separated by spaces.
inline bool is_among(const std::string& architecture, const std::string& list) {
    return (' ' + list + ' ').find(' ' + architecture + ' ') != std::string::npos;
}

// Returns why kernels that were built for these cannot run on this architecture, or an empty string if they
// can.
inline std::string architecture_problem(const std::string& architecture, const std::string& built_for) {
    if (is_among(architecture, built_for)) return "";
    return architecture + " is not among the architectures that hip.so was built for (" + built_for +
           "); add it to Par_HIP_ARCHITECTURES";
}

}  // namespace hip
