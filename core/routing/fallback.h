// Reports that a call does not run on the backend that was asked for.
#pragma once

#include "plugin/backend.h"
#include "routing/settings.h"
#include "support/error.h"

namespace libpar {

// Why a backend did not do what it was asked.
struct Setback {
    const Backend* backend;
    const Device* device;  // null on the host
    Error error;
};

// Throws in strict mode. Otherwise it warns of the `outcome`, once for each backend and status.
void report_fallback(const Settings& settings, std::string_view call, const Setback& setback,
                     std::string_view outcome);

}  // namespace libpar
