// Checks a GPU's compute capability against the architectures that cuda.so was built for.
#pragma once

#include <sstream>
#include <string>

namespace cuda_plugin {

// Returns whether code built for a list such as "80-real 90" runs on a device such as 86. Machine code runs
// on later devices of the same major version, and PTX on all later devices.
inline bool runs_on(const std::string& architectures, int device) {
    std::istringstream list(architectures);
    for (std::string item; list >> item;) {
        const int built = std::stoi(item);
        if (built <= device && (built / 10 == device / 10 || !item.ends_with("-real"))) return true;
    }
    return false;
}

}  // namespace cuda_plugin
