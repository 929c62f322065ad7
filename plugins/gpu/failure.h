// The device plugins' exceptions, and their conversion to a par_status.
#pragma once

#include <stdexcept>
#include <string>

#include "gpu/services.h"

namespace gpu {

// PAR_ERROR_UNSUPPORTED declines a call. It and PAR_ERROR_MEMORY promise that the call can be retried, so
// every algorithm compiles and allocates before its first kernel launch.
class Failure : public std::runtime_error {
public:
    Failure(par_status status, const std::string& message) : runtime_error(message), status_(status) {}

    par_status status() const { return status_; }

private:
    par_status status_;
};

// A sort failed and could not restore its keys and values. The plugin ABI allows that only on a lost device.
class DataLoss : public Failure {
public:
    explicit DataLoss(const std::string& message) : Failure(PAR_ERROR_DEVICE, message) {}
};

// Runs steps that may overwrite an input. Once `has_overwritten` is set the call cannot be retried, so any
// failure becomes PAR_ERROR_DEVICE.
template <class Steps>
void run_overwriting(const bool& has_overwritten, const Steps& steps) {
    try {
        steps();
    } catch (const Failure& failure) {
        if (has_overwritten) throw Failure(PAR_ERROR_DEVICE, failure.what());
        throw;
    }
}

// Runs a step of a sort that can be neither skipped nor undone. The step must have no effect if it throws.
template <class Step>
void run_with_retries(const Step& step) {
    constexpr int kAttempts = 3;
    for (int attempt = 1;; ++attempt) {
        try {
            return step();
        } catch (const std::exception& exception) {
            if (attempt == kAttempts)
                throw DataLoss(std::string("a sort was cut short: ") + exception.what());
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
