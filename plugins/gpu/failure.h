// The device plugins' failures, as the core takes them.
#pragma once

#include <stdexcept>
#include <string>

#include "gpu/services.h"

namespace gpu {

// PAR_ERROR_UNSUPPORTED and PAR_ERROR_MEMORY promise that the call can be repeated, so every algorithm
// compiles and allocates before it launches anything.
class Failure : public std::runtime_error {
public:
    Failure(par_status status, const std::string& message) : runtime_error(message), status_(status) {}

    par_status status() const { return status_; }

private:
    par_status status_;
};

// A failure that left a sort's elements apart, which only a lost device may do.
class Loss : public Failure {
public:
    explicit Loss(const std::string& message) : Failure(PAR_ERROR_DEVICE, message) {}
};

// For steps after which, as `has_overwritten` says when one fails, an input may be gone.
template <class Steps>
void run_overwriting(const bool& has_overwritten, const Steps& steps) {
    try {
        steps();
    } catch (const Failure& failure) {
        if (has_overwritten) throw Failure(PAR_ERROR_DEVICE, failure.what());
        throw;
    }
}

// For a step of a sort that can be neither left out nor taken back. If it throws, it has done nothing.
template <class Step>
void insist_on(const Step& step) {
    constexpr int kAttempts = 3;
    for (int attempt = 1;; ++attempt) {
        try {
            return step();
        } catch (const std::exception& exception) {
            if (attempt == kAttempts) throw Loss(std::string("a sort was cut short: ") + exception.what());
        }
    }
}

template <class Body>
par_status status_of(const Body& body) noexcept {
    try {
        body();
        return PAR_OK;
    } catch (const Failure& failure) {
        return core->fail(failure.status(), failure.what());
    } catch (const std::exception& exception) {
        return core->fail(PAR_ERROR_DEVICE, exception.what());
    }
}

}  // namespace gpu
