#include "support/plugin_call.h"

#include "support/message_buffer.h"

namespace libpar {
namespace {

constinit thread_local MessageBuffer plugin_failure;

}  // namespace

par_status record_plugin_failure(par_status status, const char* message) noexcept {
    plugin_failure.assign({message != nullptr ? message : ""});
    return status;
}

Error in_words(std::string_view who, std::string_view action, const Error& error) {
    const bool declines = error.status() == PAR_ERROR_UNSUPPORTED;
    return {error.status(),
            concat(who, declines ? " declines" : concat(" failed to ", action), ": ", error.what())};
}

Error take_plugin_failure(par_status status) {
    const bool is_meant = status == PAR_ERROR_UNSUPPORTED || status == PAR_ERROR_MEMORY;
    const std::string_view message = plugin_failure.c_str();
    return {is_meant ? status : PAR_ERROR_DEVICE,
            message.empty() ? concat("it gave status ", status, " and no reason") : std::string(message)};
}

}  // namespace libpar
