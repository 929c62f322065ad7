#include "api/boundary.h"
#include "process/log.h"
#include "routing/submit.h"
#include "support/message_buffer.h"

namespace libpar {
namespace {

constinit thread_local MessageBuffer last_error;

par_status record(std::string_view call, par_status status, std::string_view cause) {
    last_error.assign({call, ": ", cause});
    // The caller is told, so only a fault of libpar's own is worth a line on stderr.
    log_line(status == PAR_ERROR_INTERNAL ? PAR_LOG_ERROR : PAR_LOG_DEBUG, last_error.c_str());
    return status;
}

}  // namespace

par_status record_current_exception(std::string_view call) {
    try {
        throw;
    } catch (const Error& error) {
        return record(call, error.status(), error.what());
    } catch (const std::bad_alloc&) {
        return record(call, PAR_ERROR_MEMORY, "out of memory");
    } catch (const std::exception& exception) {
        return record(call, PAR_ERROR_INTERNAL, exception.what());
    } catch (...) {
        return record(call, PAR_ERROR_INTERNAL, "an unknown exception");
    }
}

}  // namespace libpar

const char* par_version() { return LIBPAR_VERSION; }

const char* par_status_name(par_status status) {
    static constexpr std::array kNames{"PAR_OK",
                                       "PAR_ERROR_ARGUMENT",
                                       "PAR_ERROR_EXPRESSION",
                                       "PAR_ERROR_INDEX",
                                       "PAR_ERROR_UNAVAILABLE",
                                       "PAR_ERROR_UNSUPPORTED",
                                       "PAR_ERROR_MEMORY",
                                       "PAR_ERROR_DEVICE",
                                       "PAR_ERROR_CALLBACK",
                                       "PAR_ERROR_INTERNAL",
                                       "PAR_ERROR_CAPACITY"};
    return static_cast<size_t>(status) < kNames.size() ? kNames[status] : "an unknown status";
}

const char* par_last_error() { return libpar::last_error.c_str(); }

const char* par_last_backend() { return libpar::last_backend(); }
