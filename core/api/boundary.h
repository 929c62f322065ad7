#pragma once

#include <pthread.h>

#include <string_view>

#include "support/error.h"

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

template <class Pointer>
void require_pointer(std::string_view name, Pointer pointer) {
    if (pointer == nullptr) reject(name, " is NULL");
}

// This checks a pointer to a struct of the caller's that starts with its size.
template <class Struct>
void require_sized(std::string_view name, const Struct* pointer) {
    constexpr size_t kLargestPlausible = 4096;
    require_pointer(name, pointer);
    const size_t size = pointer->struct_size;
    if (size == 0 || size % alignof(Struct) != 0 || size > kLargestPlausible) {
        reject(name, "->struct_size is ", size, "; set it to the struct's sizeof");
    }
}

}  // namespace libpar
