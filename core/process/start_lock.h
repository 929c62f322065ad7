// Lets one plugin start at a time, without deadlocking against the dynamic linker's lock.
#pragma once

#include <mutex>

#include "support/error.h"

namespace libpar {

// No plugin can be started at the moment, so the call runs without plugins.
class StartIsBlocked : public Error {
public:
    explicit StartIsBlocked(const std::string& why) : Error(PAR_ERROR_UNAVAILABLE, why) {}
};

// Takes Lock::kPlugins, or throws StartIsBlocked.
[[nodiscard]] std::unique_lock<std::mutex> hold_start_lock();

}  // namespace libpar
