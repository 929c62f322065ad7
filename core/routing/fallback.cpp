#include "routing/fallback.h"

#include "process/log.h"

namespace libpar {

void report_fallback(const Settings& settings, std::string_view call, const Setback& setback,
                     std::string_view outcome) {
    if (settings.strict) throw Error(setback.error);
    if (!logs(PAR_LOG_WARN)) return;
    // The topic leaves out the message, which may have a size in it. A decline is reported once for each
    // function of the API, and a failure only once in all.
    const bool is_lost = setback.device != nullptr && setback.device->why_lost() != nullptr;
    const bool is_decline = setback.error.status() == PAR_ERROR_UNSUPPORTED;
    const std::string topic = concat(is_lost ? setback.device->label : setback.backend->name(), ' ',
                                     setback.error.status(), is_decline ? call : "");
    warn_once(topic, concat(call, ": ", setback.error.what(), "; ", outcome));
}

}  // namespace libpar
