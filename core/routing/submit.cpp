#include "routing/submit.h"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "devices/staging.h"
#include "expr/fault.h"
#include "host/run.h"
#include "plugin/plugin_request.h"
#include "plugin/registry.h"
#include "process/log.h"
#include "process/once.h"
#include "process/start_lock.h"
#include "request/access_check.h"
#include "routing/costs.h"
#include "routing/fallback.h"
#include "routing/host_arrays.h"
#include "routing/offer.h"

namespace libpar {
namespace {

constinit thread_local const char* last_backend_name = "";

// Gives the device that the request's arrays are on, or null if all are on the host.
Device* device_of(const Accesses& accesses) {
    uint32_t space = 0;
    accesses.for_each_column([&](const par_array& column, const Access& /*access*/) {
        space = shared_space(space, column.space);
    });
    return space != 0 ? &Registry::instance().device(space) : nullptr;
}

// Offers one request to each backend of the context's route in turn, until one runs it.
class Submission {
public:
    Submission(par_context& context, const Request& request, const Accesses& accesses)
        : context_(context),
          route_(context.route()),
          request_(request),
          host_destination_(route_.host().backend->has_shut_down() ? route_.at_exit() : route_.host()),
          host_(host_on(host_destination_)),
          copy_(request.as_copy()),
          arrays_device_(copy_ != nullptr ? nullptr : device_of(accesses)),
          needs_only_host_(arrays_device_ == nullptr && request.has_callback()),
          transport_(host_, needs_only_host_ ? Stream{} : context.stream()) {
        // The route has opened the devices that the context names.
        require_host_memory(accesses);
    }

    void run() {
        dispatch();
        // Copies and packing run on host_.
        if (host_.executor_failure) report_executor(host_destination_, host_.executor_failure);
    }

private:
    enum class Outcome : uint8_t { kNotOffered, kDeclined, kPassedOver, kRan };

    void dispatch() {
        if (copy_ != nullptr) return copy(copy_->in.array(), copy_->out.array());
        if (arrays_device_ != nullptr) return run_with_arrays_on(*arrays_device_);
        if (needs_only_host_) return run_host_algorithm(host_destination_, request_);
        if (!run_on_preferred()) weighed_ ? run_on_host_and_time_it() : run_on_host(request_);
    }

    void run_on_host_and_time_it() {
        const auto start = std::chrono::steady_clock::now();
        run_on_host(request_);
        weighed_->note_time_taken(
            std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }

    // This is false if the host backend is to run it.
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
        const HostCost cost(request_, host_destination_.threads);
        if (!cost.could_be_beaten()) {
            pass_over("no device is asked: the host would be done before the data had moved");
            return false;
        }
        weighed_ = cost;
        const auto run_if_beaten_by = [&](const Destination& best) {
            return best.device != nullptr && run_on(best, request_, cost.budget_for(*best.device));
        };
        if (!Registry::instance().best_device_is_slow_to_find() || cost.pays_for_a_runtime())
            return run_if_beaten_by(automatic.destination());
        pass_over("no GPU runtime is loaded: the calls so far would not have paid for that");
        return run_if_beaten_by(best_device(context_.settings(), Probing::kOnlyQuick));
    }

    void run_with_arrays_on(Device& device) {
        if (run_on({&device.backend, &device, host_destination_.threads, "its arrays are there"}, request_))
            return;
        if (refusal_ && transport_.queue(device.space).is_capturing()) throw Error(refusal_->error);
        // What is copied must be there, and must not be the result of queued work that failed.
        context_.finish_queued(device);
        transport_.queue(device.space).wait();
        if (refusal_) fall_back(*refusal_, "its arrays are copied to the host and back");
        Staging staging(transport_, request_, {0, Strides::kAny, Completion::kAwaited});
        arrays_device_ = nullptr;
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

    // Tries the plugin's algorithms, and then the core's on its executor. A decline is kept, to be reported
    // if no named backend takes the request; a failure is reported as a fallback at once.
    bool run_on(const Destination& destination, const Request& request,
                std::optional<double> budget = std::nullopt) {
        Backend& backend = *destination.backend;
        if (backend.has_shut_down()) return false;
        const bool can_finish = backend.runs_host_algorithms() && !budget && arrays_device_ == nullptr;
        if (destination.device != nullptr && destination.device->why_lost() != nullptr) {
            refuse(destination, {PAR_ERROR_DEVICE, concat(destination.device->label,
                                                          " is lost: ", *destination.device->why_lost())});
        } else if (const Outcome outcome = offer(destination, request, budget);
                   outcome != Outcome::kNotOffered) {
            if (outcome == Outcome::kRan) return true;
            if (!backend.runs_host_algorithms()) offered_.push_back(&backend);
        } else if (!can_finish) {
            refuse(destination,
                   {PAR_ERROR_UNSUPPORTED,
                    request.has_callback() ? concat(backend.name(), " cannot run a host callback")
                                           : concat(backend.name(), " does not offer it",
                                                    missing_capabilities(backend.algorithms(), request))});
        }
        if (can_finish) run_host_algorithm(destination, request);
        return can_finish;
    }

    void refuse(const Destination& destination, const Error& error) {
        pass_over(error.what());
        refusal_ = Setback{destination.backend, destination.device, error};
    }

    // What a plugin's `run` declines may still be composed.
    Outcome offer(const Destination& destination, const Request& request, std::optional<double> budget) {
        Outcome outcome = Outcome::kNotOffered;
        if (destination.backend->algorithms() == nullptr) return outcome;
        for (const Method method : {Method::kNative, Method::kComposed}) {
            if (outcome > Outcome::kDeclined || !can_offer(destination, request, method)) continue;
            outcome = attempt(destination, request, method, budget);
        }
        return outcome;
    }

    Outcome attempt(const Destination& destination, const Request& request, Method method,
                    std::optional<double> budget) {
        const Offer offer(context_, transport_, request, destination, method);
        double seconds = INFINITY;
        std::optional<Error> error = offer.estimate(seconds);
        if (!error && budget && !(seconds < *budget)) {
            pass_over(concat(destination.device->label,
                             std::isinf(seconds) ? " gives no estimate"
                                                 : "'s estimate, with transfers, does not beat the host's"));
            return Outcome::kPassedOver;
        }
        if (!error) error = offer.run();
        if (!error) {
            const char* const mark = method == Method::kNative ? " [native]" : " [composed]";
            log_call(destination, request, request.is_empty() ? "" : mark);
            last_backend_name = destination.backend->name().c_str();
            return Outcome::kRan;
        }
        refusal_.reset();
        if (error->status() == PAR_ERROR_UNSUPPORTED) {
            refuse(destination, *error);
            return Outcome::kDeclined;
        }
        fall_back({destination.backend, destination.device, *error}, "the next backend runs it");
        return Outcome::kPassedOver;
    }

    void run_host_algorithm(const Destination& destination, const Request& request) {
        log_call(destination, request);
        const host::Host host = host_on(destination);
        host::run(host, request);
        // This is set afterwards, since a callback may have made calls of its own.
        last_backend_name = destination.backend->name().c_str();
        if (host.executor_failure) report_executor(destination, host.executor_failure);
    }

    // The work is done by now, so this never gives PAR_ERROR_MEMORY, after which a caller may repeat the
    // call.
    void report_executor(const Destination& destination, const std::exception_ptr& failure) const try {
        try {
            std::rethrow_exception(failure);
        } catch (const Error& cause) {
            const Error error(PAR_ERROR_UNAVAILABLE, concat(destination.backend->name(),
                                                            " did not run its tasks (", cause.what(), ')'));
            fall_back({destination.backend, destination.device, error}, "the calling thread did");
        }
    } catch (const Error& refused) {
        throw ExecutorFailure(refused);
    } catch (const std::bad_alloc&) {
        return;
    }

    // A copy may be between two devices, so it is the transport's work and no backend's.
    void copy(const par_array& in, const par_array& out) {
        if (in.space == 0 && out.space == 0) log_call(host_destination_, request_);
        const bool only_queued = (context_.settings().asynchronous || request_.is_awaited_later) &&
                                 !request_.is_never_queued && in.space == out.space;
        for (const uint32_t space : {in.space, out.space}) {
            if (space == 0) continue;
            const Queue& queue = transport_.queue(space);
            context_.note_use(queue.device());
            if (!only_queued || queue.handle()->stream == nullptr) queue.refuse_in_capture();
            if (!only_queued) context_.finish_queued(queue.device());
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

    // parctl reads these lines.
    static void log_call(const Destination& destination, const Request& request, const char* method = "") {
        if (!logs(PAR_LOG_DEBUG)) return;
        const Accesses accesses = request.accesses();
        const Access* sink = std::ranges::find_if(accesses, &Access::writes);
        const std::string type = sink != accesses.end() && !std::holds_alternative<Forall>(request.family)
                                     ? type_name(sink->operand->array().type)
                                     : "indices";
        const std::string where =
            destination.device != nullptr
                ? destination.device->label
                : concat(destination.backend->name(), " with up to ", counted(destination.threads, "thread"));
        log(PAR_LOG_DEBUG, request.call, " of ", request.size(), ' ', type, " on ", where, ": ",
            request.has_callback() ? "a host callback; " : "", destination.why, method);
    }

    par_context& context_;
    const Route& route_;
    const Request& request_;
    const Destination& host_destination_;
    const host::Host host_;
    const Map* copy_;
    Device* arrays_device_;  // This is null while all the arrays are on the host.
    bool needs_only_host_;
    const Transport transport_;
    std::optional<HostCost> weighed_;
    std::optional<Setback> refusal_;
    std::vector<const Backend*> offered_;
};

void run_without_plugins(par_context& context, const Request& request, const Error& why) {
    const Settings& settings = context.settings();
    // The registry has its own, but may be what could not be made.
    const Backend& builtin = singleton<Backend>();
    report_fallback(settings, request.call, {&builtin, nullptr, why}, "builtin runs it");
    host::run({nullptr, 1, settings.instruction_set, context.scratch(), settings.deterministic}, request);
    if (request.as_copy() == nullptr) last_backend_name = builtin.name().c_str();
}

// An engine counts all its results, but writes none past the end.
void require_room(const Request& request, const Accesses& accesses) {
    if (request.count() == nullptr || *request.count() == kCountIsOnDevice) return;
    const size_t count = *request.count();
    for (const Access& access : accesses) {
        if (access.role == Role::kWrittenUpToCount && access.operand->size < count)
            throw LackOfRoom(access.operand->name, access.operand->size, count);
    }
}

// A kernel that has run must not report a lack of memory, after which a caller may repeat the call.
struct UnwordedFault : Error {
    UnwordedFault() : Error(PAR_ERROR_INDEX, "an element stores or reads out of range") {}
};

// A pass of its own makes the checks, so that every algorithm has them, and fails before it changes any data.
[[gnu::noinline]] void check_reads(par_context* context, std::string_view call, const Access& access) {
    if (access.operand->size == 0) return;
    if (access.operand->size > expr::Fault::kMostElements)
        reject("a checked read serves at most 2^46 elements");
    Forall checks{.in = Source(access.operand->columns, access.operand->size)};
    checks.in.map = {.code = &access.map->code->checks->newest(), .values = access.map->values};
    submit_kernel(context, {.family = checks, .call = call, .is_never_queued = true});
}

}  // namespace

void submit_kernel(par_context* context, Request request) {
    Forall& forall = *std::get_if<Forall>(&request.family);
    int64_t fault = 0;
    if (forall.in.map.code->tree.can_fault()) forall.fault = &fault;
    const Error& unworded = singleton<UnwordedFault>();
    submit(context, request, request.accesses());
    try {
        if (fault != 0) throw AccessCheck(forall).error(fault);
    } catch (const std::bad_alloc&) {
        throw Error(unworded);
    }
}

void submit(par_context* context, const Request& request, const Accesses& accesses) {
    if (context != nullptr && context->settings().only_checks) return;
    for (const Access& access : accesses) {
        if (access.map != nullptr && access.map->code != nullptr && access.map->code->checks)
            check_reads(context, request.call, access);
    }
    par_context& chosen = par_context::or_default(context);
    try {
        Submission(chosen, request, accesses).run();
    } catch (const StartIsBlocked& blocked) {
        if (device_of(accesses) != nullptr) throw;
        run_without_plugins(chosen, request, blocked);
    } catch (const ExecutorFailure&) {
        require_room(request, accesses);
        throw;
    }
    require_room(request, accesses);
}

uint32_t shared_space(uint32_t a, uint32_t b) {
    if (a != 0 && b != 0 && a != b)
        reject("its arrays are on two devices, ", Registry::instance().device(a).label, " and ",
               Registry::instance().device(b).label, "; move one with par_copy");
    return std::max(a, b);
}

const char* last_backend() { return last_backend_name; }

}  // namespace libpar
