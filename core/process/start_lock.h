#pragma once

#include <mutex>

#include "support/error.h"

namespace libpar {

// No plugin can be started just now, so the call does without them.
class StartIsBlocked : public Error {
public:
    StartIsBlocked()
        : Error(PAR_ERROR_UNAVAILABLE,
                "a library's constructor cannot wait for the backend that another thread is starting") {}
};

// Takes Lock::kPlugins, or throws StartIsBlocked.
[[nodiscard]] std::unique_lock<std::mutex> hold_start_lock();

}  // namespace libpar
