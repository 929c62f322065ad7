// Calls into a plugin, and turns its status, message or exception into an Error.
#pragma once

#include <optional>

#include "support/error.h"

namespace libpar {

// Implements the `fail` service, by which a plugin gives the reason for its status.
par_status record_plugin_failure(par_status status, const char* message) noexcept;

// Returns an error with the message that the plugin passed to `fail` on this thread. A status that plugins
// may not return becomes PAR_ERROR_DEVICE.
Error take_plugin_failure(par_status status);

// Calls a plugin's function that returns a status. Plugins are told to let no exception out, but one
// that does must not take the program down.
template <class Call>
std::optional<Error> call_plugin(const Call& call) {
    par_status status = record_plugin_failure(PAR_OK, "");
    try {
        status = call();
    } catch (const std::exception& exception) {
        return Error(PAR_ERROR_DEVICE, concat("it threw an exception: ", exception.what()));
    } catch (...) {
        return Error(PAR_ERROR_DEVICE, "it threw an exception");
    }
    if (status == PAR_OK) return std::nullopt;
    return take_plugin_failure(status);
}

// Rewords the error as "X declines: ..." or "X failed to <action>: ...".
Error in_words(std::string_view who, std::string_view action, const Error& error);

// Whether this error leaves the data unchanged and the plugin healthy, so that the call can be retried.
inline bool is_refusal(const Error& error) {
    return error.status() == PAR_ERROR_UNSUPPORTED || error.status() == PAR_ERROR_MEMORY;
}

}  // namespace libpar
