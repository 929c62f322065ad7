#pragma once

#include <sstream>
#include <string>

namespace cuda_plugin {

// Whether code for a list such as "80-real 90" runs on a device such as 86. Machine code runs on later
// devices of its major version, and PTX on all later ones.
inline bool runs_on(const std::string& architectures, int device) {
    std::istringstream list(architectures);
    for (std::string item; list >> item;) {
        const int built = std::stoi(item);
        if (built <= device && (built / 10 == device / 10 || !item.ends_with("-real"))) return true;
    }
    return false;
}

}  // namespace cuda_plugin
