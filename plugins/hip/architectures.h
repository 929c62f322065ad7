#pragma once

#include <string>

namespace hip {

// Why the plugin's kernels do not run on this architecture, or nothing.
inline std::string architecture_problem(const std::string& architecture) {
    if (std::string(" " PAR_HIP_ARCHITECTURES " ").find(' ' + architecture + ' ') != std::string::npos)
        return "";
    return architecture + " is not among the architectures that hip.so was built for (" PAR_HIP_ARCHITECTURES
                          "); add it to Par_HIP_ARCHITECTURES";
}

}  // namespace hip
