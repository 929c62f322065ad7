#include "routing/submit.h"

#include "host/host.h"
#include "loader/services.h"
#include "routing/context.h"
#include "support/log.h"

namespace libpar {
namespace {

constinit thread_local const char* last_backend_name = "";

void log_call(const Request& request, const Destination& destination) {
    const std::string type = request.outputs.empty() ? "indices" : type_name(request.outputs[0].type);
    log(PAR_LOG_DEBUG, request.call, " of ", request.size, ' ', type, " on ", destination.backend->name(),
        " with up to ", counted(destination.threads, "thread"), ": ",
        request.has_callback() ? "a host callback; " : "", destination.why);
}

void report_executor_failure(const Settings& settings, const Backend& backend) {
    const std::string problem = concat(backend.name(), " did not run its tasks (", take_plugin_failure(),
                                       "), so the calling thread did");
    if (settings.strict) fail(PAR_ERROR_UNAVAILABLE, problem);
    warn_once(problem);
}

}  // namespace

void submit(par_context* context_or_null, const Request& request) {
    par_context& context = par_context::or_default(context_or_null);
    const Route& route = context.route();
    const Destination& chosen = request.has_callback() ? route.host : route.first;
    const Destination& destination = chosen.backend->has_shut_down() ? route.at_exit : chosen;
    if (logs(PAR_LOG_DEBUG)) log_call(request, destination);

    const host::Host host{destination.backend->executor(), destination.threads,
                          context.settings().instruction_set, context.scratch()};
    host::run(host, request);
    // Afterwards, since a callback may have made calls of its own.
    last_backend_name = destination.backend->name().c_str();
    if (host.executor_failed) report_executor_failure(context.settings(), *destination.backend);
}

const char* last_backend() { return last_backend_name; }

}  // namespace libpar
