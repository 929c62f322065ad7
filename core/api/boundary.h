#pragma once

#include <pthread.h>

#include <string_view>

#include "arguments/checks.h"

namespace libpar {

// Called in a catch block, this records the exception as this thread's last error, and returns its status.
par_status record_current_exception(std::string_view call);

// Unwinding a cancelled thread through a thread runtime aborts the process, so cancellation waits.
class NoCancellation {
public:
    NoCancellation() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before_); }
    NoCancellation(const NoCancellation&) = delete;
    NoCancellation& operator=(const NoCancellation&) = delete;
    ~NoCancellation() { pthread_setcancelstate(before_, nullptr); }

private:
    int before_ = PTHREAD_CANCEL_ENABLE;
};

// Every C entry point that can fail runs inside this.
template <class Body>
par_status guarded(std::string_view call, const Body& body) {
    const NoCancellation uninterrupted;
    try {
        body();
        return PAR_OK;
    } catch (...) {
        return record_current_exception(call);
    }
}

}  // namespace libpar
