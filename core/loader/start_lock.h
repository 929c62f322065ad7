#pragma once

#include <mutex>

#include "support/error.h"

namespace libpar {

// A library's constructor holds the dynamic linker's lock, which a plugin that another thread is starting
// may be waiting for.
class StartIsBlocked : public Error {
public:
    StartIsBlocked()
        : Error(PAR_ERROR_UNAVAILABLE,
                "a library's constructor cannot wait for the backend that another thread is starting") {}
};

// Takes Lock::kPlugins, or throws StartIsBlocked.
[[nodiscard]] std::unique_lock<std::mutex> hold_start_lock();

}  // namespace libpar
