// The exception for every failure inside the core. api/boundary.h turns it into a status and a message.
#pragma once

#include <stdexcept>

#include "par/status.h"
#include "support/text.h"

namespace libpar {

class Error : public std::runtime_error {
public:
    Error(par_status status, const std::string& message) : std::runtime_error(message), status_(status) {}
    par_status status() const { return status_; }

private:
    par_status status_;
};

// Why a backend cannot be used, and what to do about it.
struct Problem {
    std::string reason;
    std::string remedy;
    bool is_shortage = false;  // of memory or file descriptors, which may pass
};

inline bool is_out_of_memory(const std::exception& failure) {
    const auto* error = dynamic_cast<const Error*>(&failure);
    return error != nullptr ? error->status() == PAR_ERROR_MEMORY
                            : dynamic_cast<const std::bad_alloc*>(&failure) != nullptr;
}

// It is out of line so that building the message adds nothing to the caller's code or stack frame.
template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(par_status status, const Parts&... parts) {
    throw Error(status, concat(parts...));
}

template <class... Parts>
[[noreturn]] void reject(const Parts&... parts) {
    fail(PAR_ERROR_ARGUMENT, parts...);
}

}  // namespace libpar
