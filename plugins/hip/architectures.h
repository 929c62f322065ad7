// Checks a GPU's architecture against those that hip.so was built for.
#pragma once

#include <string>

namespace hip {

// Returns why the plugin's kernels cannot run on this architecture, or an empty string if they can.
inline std::string architecture_problem(const std::string& architecture) {
    if (std::string(" " PAR_HIP_ARCHITECTURES " ").find(' ' + architecture + ' ') != std::string::npos)
        return "";
    return architecture + " is not among the architectures that hip.so was built for (" PAR_HIP_ARCHITECTURES
                          "); add it to Par_HIP_ARCHITECTURES";
}

}  // namespace hip
