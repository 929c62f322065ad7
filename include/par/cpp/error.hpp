#pragma once

#include <stdexcept>
#include <string>

#include "par/status.h"

namespace par {

// What every failed call throws. An exception from the caller's own code passes through unchanged.
// It is visible so that one shared library can catch another's.
class PAR_API error : public std::runtime_error {
public:
    error(par_status status, const std::string& message) : std::runtime_error(message), status_(status) {}

    par_status status() const noexcept { return status_; }

private:
    par_status status_;
};

namespace detail {

inline void check(par_status status) {
    if (status != PAR_OK) throw error(status, par_last_error());
}

[[noreturn]] inline void reject(const std::string& message) { throw error(PAR_ERROR_ARGUMENT, message); }

}  // namespace detail
}  // namespace par
