#include "routing/submit.h"

#include <algorithm>
#include <cmath>

#include "devices/staging.h"
#include "plugin/plugin_request.h"
#include "plugin/registry.h"
#include "process/log.h"
#include "process/start_lock.h"
#include "routing/costs.h"
#include "routing/fallback.h"
#include "routing/offer.h"

namespace libpar {
namespace {

constinit thread_local const char* last_backend_name = "";

// The device that the request's arrays are on, if any is.
Device* device_of(const Request& request) {
    Device* found = nullptr;
    for (const auto list : {request.inputs, request.outputs}) {
        for (const par_array& array : list) {
            if (array.space == 0) continue;
            Device& device = Registry::instance().device(array.space);
            if (found != nullptr && found != &device)
                reject("its arrays are on two devices, ", found->label, " and ", device.label,
                       "; move one with par_copy");
            found = &device;
        }
    }
    return found;
}

bool offers(const Destination& destination, const Request& request) {
    const par_algorithms* algorithms = destination.backend->algorithms();
    if (algorithms == nullptr || request.has_callback()) return false;
    return is_in_catalogue(request.algorithm) ? destination.device != nullptr
                                              : function_for(*algorithms, request) != nullptr;
}

// One request on its way down the route.
class Submission {
public:
    Submission(par_context& context, const Request& request)
        : context_(context),
          route_(context.route()),
          request_(request),
          host_destination_(route_.host().backend->has_shut_down() ? route_.at_exit() : route_.host()),
          host_(host_on(host_destination_)),
          transport_(host_,
                     request.has_callback() && device_of(request) == nullptr ? Stream{} : context.stream()) {}

    void run() {
        dispatch();
        // Copies and packing run on host_.
        if (host_.executor_failure) report_executor(host_destination_, host_.executor_failure);
    }

private:
    void dispatch() {
        if (request_.algorithm == Algorithm::kCopy) return copy();
        if (Device* device = device_of(request_)) return run_with_arrays_on(*device);
        if (request_.has_callback()) return run_host_algorithm(host_destination_, request_);
        if (!run_on_preferred()) run_on_host(request_);
    }

    // False if the host backend is to run it.
    bool run_on_preferred() {
        route_.require_preferred();
        for (const Route::Preference& preference : route_.preferences()) {
            if (preference.kind != Route::Preference::Kind::kNamed)
                return preference.kind == Route::Preference::Kind::kAuto && run_if_faster(preference);
            const Destination& destination = preference.destination();
            if (destination.backend == nullptr) pass_over(destination.why);
            if (destination.backend != nullptr && run_on(destination, request_)) return true;
        }
        // No name took it. If all are unusable, that has been warned of already.
        if (refusal_) fall_back(*refusal_, "the host backend runs it");
        return false;
    }

    bool run_if_faster(const Route::Preference& automatic) {
        const double budget = device_time_budget(request_, host_destination_.threads);
        if (budget < 0) {
            pass_over("no device is asked: the host would be done before the data had moved");
            return false;
        }
        const Destination& destination = automatic.destination();
        return destination.device != nullptr &&
               run_on(destination, request_, budget - transfer_seconds(request_, *destination.device));
    }

    void run_with_arrays_on(Device& device) {
        if (run_on({&device.backend, &device, host_destination_.threads, "its arrays are there"}, request_))
            return;
        // What is copied must be there, and must not be the result of queued work that failed.
        context_.finish_queued(device);
        transport_.queue(device.space).wait();
        if (refusal_) fall_back(*refusal_, "its arrays are copied to the host and back");
        const Staging staging(transport_, request_, 0, Strides::kAny, Completion::kAwaited);
        run_on_host(staging.request());
        staging.fetch_results();
        staging.commit();
    }

    void run_on_host(const Request& request) {
        refusal_.reset();
        for (const Destination& destination : route_.host_chain()) {
            if (destination.is_fallback && refusal_) fall_back(*refusal_, "the next host backend runs it");
            const bool was_offered = std::ranges::find(offered_, destination.backend) != offered_.end();
            if (!was_offered && run_on(destination, request)) return;
        }
        run_host_algorithm(route_.at_exit(), request);
    }

    // With the plugin's algorithm, or else on its executor. A refusal is kept in case no name takes the
    // request; a failure is a fallback whoever does.
    bool run_on(const Destination& destination, const Request& request,
                std::optional<double> budget = std::nullopt) {
        Backend& backend = *destination.backend;
        if (backend.has_shut_down()) return false;
        const bool can_finish = backend.runs_host_algorithms() && !budget && device_of(request) == nullptr;
        const bool lends_only_threads = destination.device == nullptr && !backend.devices().empty();
        if (destination.device != nullptr && destination.device->why_lost() != nullptr) {
            refuse(destination, {PAR_ERROR_DEVICE, concat(destination.device->label,
                                                          " is lost: ", *destination.device->why_lost())});
        } else if (offers(destination, request) && !lends_only_threads) {
            if (offer(destination, request, budget)) return true;
            if (!backend.runs_host_algorithms()) offered_.push_back(&backend);
        } else if (!can_finish) {
            refuse(destination, {PAR_ERROR_UNSUPPORTED,
                                 concat(backend.name(), request.has_callback() ? " cannot run a host callback"
                                                                               : " does not offer it")});
        }
        if (can_finish) run_host_algorithm(destination, request);
        return can_finish;
    }

    void refuse(const Destination& destination, const Error& error) {
        pass_over(error.what());
        refusal_ = Setback{destination.backend, destination.device, error};
    }

    bool offer(const Destination& destination, const Request& request, std::optional<double> budget) {
        const Offer offer(context_, transport_, request, destination);
        double seconds = INFINITY;
        std::optional<Error> error = offer.estimate(seconds);
        if (!error && budget && !(seconds < *budget)) {
            pass_over(concat(destination.device->label,
                             std::isinf(seconds) ? " gives no estimate"
                                                 : "'s estimate, with transfers, does not beat the host's"));
            return false;
        }
        if (!error) {
            log_call(destination, request);
            error = offer.run();
        }
        if (!error) {
            last_backend_name = destination.backend->name().c_str();
            return true;
        }
        refusal_.reset();
        if (error->status() == PAR_ERROR_UNSUPPORTED) {
            refuse(destination, *error);
        } else {
            fall_back({destination.backend, destination.device, *error}, "the next backend runs it");
        }
        return false;
    }

    void run_host_algorithm(const Destination& destination, const Request& request) {
        log_call(destination, request);
        const host::Host host = host_on(destination);
        host::run(host, request);
        // Afterwards, since a callback may have made calls of its own.
        last_backend_name = destination.backend->name().c_str();
        if (host.executor_failure) report_executor(destination, host.executor_failure);
    }

    void report_executor(const Destination& destination, const std::exception_ptr& failure) const {
        try {
            std::rethrow_exception(failure);
        } catch (const Error& cause) {
            const Error error(
                is_out_of_memory(cause) ? PAR_ERROR_MEMORY : PAR_ERROR_UNAVAILABLE,
                concat(destination.backend->name(), " did not run its tasks (", cause.what(), ')'));
            fall_back({destination.backend, destination.device, error}, "the calling thread did");
        }
    }

    void copy() {
        const par_array& in = request_.inputs[0];
        const par_array& out = request_.outputs[0];
        if (in.space == 0 && out.space == 0) log_call(host_destination_, request_);
        const bool only_queued = context_.settings().asynchronous && in.space == out.space;
        for (const uint32_t space : {in.space, out.space}) {
            if (space == 0) continue;
            context_.note_use(transport_.queue(space).device());
            if (!only_queued) context_.finish_queued(transport_.queue(space).device());
        }
        transport_.copy(in, out);
        for (const uint32_t space : {in.space, out.space}) {
            if (space != 0 && only_queued) context_.note_queued(transport_.queue(space));
            if (space != 0 && !only_queued) transport_.queue(space).wait();
        }
    }

    void pass_over(std::string_view why) const { log(PAR_LOG_DEBUG, request_.call, ": ", why); }

    void fall_back(const Setback& setback, std::string_view outcome) const {
        report_fallback(context_.settings(), request_.call, setback, outcome);
    }

    host::Host host_on(const Destination& destination) const {
        return {destination.backend->executor(), destination.threads, context_.settings().instruction_set,
                context_.scratch(), context_.settings().deterministic};
    }

    static void log_call(const Destination& destination, const Request& request) {
        if (!logs(PAR_LOG_DEBUG)) return;
        const std::span<const par_array> arrays =
            is_in_catalogue(request.algorithm) && request.outputs[0].type == 0 ? request.inputs
                                                                               : request.outputs;
        const std::string type = arrays.empty() ? "indices" : type_name(arrays[0].type);
        const std::string where =
            destination.device != nullptr
                ? destination.device->label
                : concat(destination.backend->name(), " with up to ", counted(destination.threads, "thread"));
        log(PAR_LOG_DEBUG, request.call, " of ", request.size, ' ', type, " on ", where, ": ",
            request.has_callback() ? "a host callback; " : "", destination.why);
    }

    par_context& context_;
    const Route& route_;
    const Request& request_;
    const Destination& host_destination_;
    const host::Host host_;
    const Transport transport_;
    std::optional<Setback> refusal_;
    std::vector<const Backend*> offered_;
};

void run_without_plugins(par_context& context, const Request& request, const Error& why) {
    const Settings& settings = context.settings();
    const Backend& builtin = Registry::instance().builtin();
    report_fallback(settings, request.call, {&builtin, nullptr, why}, "builtin runs it");
    host::run({nullptr, 1, settings.instruction_set, context.scratch(), settings.deterministic}, request);
    if (request.algorithm != Algorithm::kCopy) last_backend_name = builtin.name().c_str();
}

}  // namespace

void submit(par_context* context, const Request& request) {
    par_context& chosen = par_context::or_default(context);
    try {
        Submission(chosen, request).run();
    } catch (const StartIsBlocked& blocked) {
        if (device_of(request) != nullptr) throw;
        run_without_plugins(chosen, request, blocked);
    }
}

void submit_counting(par_context* context, Request request, size_t* count) {
    size_t found = 0;
    request.count = &found;
    submit(context, request);
    *count = found;
}

const char* last_backend() { return last_backend_name; }

}  // namespace libpar
