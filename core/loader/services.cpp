#include "loader/services.h"

#include "support/environment.h"
#include "support/fork.h"
#include "support/log.h"
#include "support/message_buffer.h"

namespace libpar {
namespace {

constinit thread_local MessageBuffer plugin_failure;

std::string cache_folder_from_environment() {
    if (const auto chosen = trusted_environment_value("PAR_CACHE_DIR"); !chosen.empty())
        return std::string(chosen);
    // The XDG specification says to ignore a relative path.
    if (const auto xdg = trusted_environment_value("XDG_CACHE_HOME"); xdg.starts_with('/'))
        return concat(xdg, "/libpar");
    if (const auto home = trusted_environment_value("HOME"); !home.empty())
        return concat(home, "/.cache/libpar");
    return "";
}

const char* cache_folder() noexcept {
    static constinit std::atomic<std::string*> slot;
    try {
        return once(slot, [] { return std::make_unique<std::string>(cache_folder_from_environment()); })
            .c_str();
    } catch (const std::bad_alloc&) {
        return "";
    }
}

void log_for_plugin(par_log_level level, const char* message) noexcept {
    if (message != nullptr) log_line(level, message);
}

par_status record_failure(par_status status, const char* message) noexcept {
    plugin_failure.assign({message != nullptr ? message : ""});
    return status;
}

}  // namespace

const par_core& core_services() {
    static constexpr par_core kServices{.struct_size = sizeof(par_core),
                                        .abi = PAR_PLUGIN_ABI,
                                        .version = LIBPAR_VERSION,
                                        .log = log_for_plugin,
                                        .fail = record_failure,
                                        .cache_folder = cache_folder};
    return kServices;
}

std::string take_plugin_failure() {
    std::string message = plugin_failure.c_str();
    plugin_failure.assign({});
    return message.empty() ? "it gave no reason" : message;
}

}  // namespace libpar
