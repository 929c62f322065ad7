// A compiler creates static objects lazily, and they are destroyed before older exit handlers run. So only a
// handler that is newer than all of them can detect the exit in time.
#pragma once

#include <atomic>
#include <cstdlib>

#include "gpu/failure.h"

namespace gpu {

inline std::atomic<bool> is_exiting = false;

// Call this after each use of a compiler.
inline void watch_for_exit() {
    std::atexit([] { is_exiting = true; });
}

inline void decline_if_exiting() {
    if (is_exiting)
        throw Failure(PAR_ERROR_UNSUPPORTED, "the process is exiting, and the driver's compiler may be gone");
}

}  // namespace gpu
