#include "routing/offer.h"

#include "devices/composed/composed.h"
#include "host/move/move.h"
#include "host/run.h"
#include "plugin/plugin_request.h"
#include "request/access_check.h"

namespace libpar {
namespace {

bool is_all_in(uint32_t space, const Request& request) {
    return !request.accesses().any_column(
        [&](const par_array& column, const Access&) { return column.space != space; });
}

}  // namespace

bool can_offer(const Destination& destination, const Request& request, Method method) {
    const bool has_device = destination.device != nullptr;
    // A device plugin that is the host backend lends only its threads.
    if (!has_device && !destination.backend->devices().empty()) return false;
    const par_algorithms& algorithms = *destination.backend->algorithms();
    if (method == Method::kNative) return entry_for(algorithms, request, has_device) != nullptr;
    return has_device && composed::can_compose(request) && function_for(algorithms, request, true) == nullptr;
}

// No plugin gets an empty request, so one of those is composed whatever the method.
Offer::Offer(par_context& context, const Transport& transport, const Request& request,
             const Destination& destination, Method method)
    : context_(context),
      request_(request),
      launcher_(transport, *destination.backend, destination.device, destination.threads),
      is_composed_(method == Method::kComposed || request.is_empty()) {}

std::optional<Error> Offer::estimate(double& seconds) const {
    try {
        if (!is_composed_) launcher_.estimate(request_, seconds);
        return std::nullopt;
    } catch (const Error& error) {
        return error;
    }
}

std::optional<Error> Offer::run() const {
    const Queue* queue = launcher_.queue();
    const bool only_queued = is_only_queued();
    if (queue) context_.note_use(queue->device());
    if (queue && queue->is_capturing()) {
        // The default stream says so when any use of it would spoil the capture of another.
        const bool is_own_capture = queue->handle()->stream != nullptr;
        if (!is_own_capture && is_all_in(0, request_))
            return Error(PAR_ERROR_UNSUPPORTED,
                         concat(queue->device().label, " declines: a stream is being captured"));
        if (!is_own_capture || !only_queued) queue->refuse_in_capture();
    }
    // A failure of earlier work must not be taken for this call's, which a fallback would hide.
    if (queue && !only_queued) context_.finish_queued(queue->device());
    if (request_.has_no_effect() || (request_.is_empty() && is_all_in(0, request_))) {
        host::run(launcher_.transport().host(), request_);
        return std::nullopt;
    }

    bool can_repeat = true;
    try {
        Staging staging(launcher_.transport(), request_,
                        {.space = launcher_.space(),
                         .strides = launcher_.strides(),
                         .completion = only_queued ? Completion::kQueued : Completion::kAwaited,
                         .has_several_steps = is_composed_,
                         .lends_host_arrays = queue != nullptr && queue->device().shares_host_memory()});
        // Freeing a kernel's word for its fault queues an event, which would be waited for again.
        composed::Steps fault_word(launcher_);
        try {
            can_repeat = !staging.works_on_originals();
            Request staged = staging.request();
            if (!only_queued || is_composed_) staged.device_count = nullptr;
            const auto* forall = std::get_if<Forall>(&staged.family);
            const bool has_fault_word = queue != nullptr && forall != nullptr && forall->fault != nullptr;
            has_fault_word ? run_kernel(fault_word, *forall, only_queued) : run_staged(staged, only_queued);
            if (staged.device_count != nullptr) *staged.count() = kCountIsOnDevice;
        } catch (const Error& error) {
            can_repeat = can_repeat || is_refusal(error);
            throw;
        }
        if (queue && !only_queued) queue->wait();
        staging.fetch_results();
        can_repeat = false;
        staging.commit();
        if (queue && only_queued) context_.note_queued(*queue);
        return std::nullopt;
    } catch (const Error& error) {
        // Bad data would be as bad on any backend.
        if (!can_repeat || error.status() == PAR_ERROR_INDEX || error.status() == PAR_ERROR_ARGUMENT) throw;
        // No other backend's work would be in the graph.
        if (queue && queue->is_capturing() && error.status() != PAR_ERROR_UNSUPPORTED) throw;
        return error;
    }
}

void Offer::run_staged(const Request& request, bool only_queued) const {
    const std::optional<DataCheck> check = request.data_check();
    if (launcher_.queue() == nullptr) {
        if (check) host::check_data(launcher_.transport().host(), *check);
        return launcher_.launch(request);
    }
    composed::Steps steps(launcher_);
    const auto run = [&](const Request& own) {
        is_composed_ ? composed::run(steps, own) : launcher_.launch(own);
    };
    if (check && !only_queued) {
        if (!is_composed_ && launcher_.checks_data_of(request) && launcher_.launch_and_check(request)) return;
        composed::check_data(steps, *check);
    }
    if (!check || !only_queued) return run(request);

    const par_array code = composed::find_fault(steps, *check);
    defer(
        steps,
        [own = *check](FaultCode verdict) {
            return is_fault(verdict) ? std::optional(own.error(verdict)) : std::nullopt;
        },
        code);
    if (!request.updates_an_operand()) return run(request);
    // The fault is read after the call has run, which must not have changed that operand.
    const par_array harmless = composed::harmless_if_faulty(steps, *check, code);
    run(request.with_checked_data(harmless));
}

void Offer::run_kernel(composed::Steps& steps, const Forall& forall, bool only_queued) const {
    const par_array code = steps.temporary(1, PAR_I64);
    Forall on_device = forall;
    on_device.fault = static_cast<int64_t*>(code.data);
    launcher_.launch({on_device, request_.call});
    // The kernel has changed its outputs, so no failure from here on may pass for a refusal.
    try {
        if (!only_queued) return steps.copy(code, packed_array(forall.fault, 1, PAR_I64));
        defer(
            steps,
            [check = AccessCheck(forall)](FaultCode verdict) {
                return verdict < 0 ? std::optional(check.error(verdict)) : std::nullopt;
            },
            code);
    } catch (const std::exception& failure) {
        fail(PAR_ERROR_DEVICE, "the kernel ran, but its checks could not be read: ", failure.what());
    }
}

void Offer::defer(const composed::Steps& steps, DeferredChecks::Judge judge, const par_array& code) const {
    const Queue& queue = *launcher_.queue();
    DeferredChecks& deferred = context_.deferred_checks(queue.device());
    if (!queue.is_capturing()) return deferred.add(queue, request_.call, std::move(judge), code);
    const par_array worst = deferred.add_captured(queue, request_.call, std::move(judge));
    steps.transform({"(code, worst) => min(code, worst)", {code, worst}}, worst);
}

// A lack of room must be reported, and the count of an empty request is known without the device.
bool Offer::can_leave_count() const {
    return request_.device_count != nullptr && request_.device_count->space == launcher_.space() &&
           (request_.size() == 0 ||
            (!is_composed_ && launcher_.can_count_on_device() && request_.has_room()));
}

bool Offer::is_only_queued() const {
    if (launcher_.queue() == nullptr || !is_all_in(launcher_.space(), request_)) return false;
    if (request_.is_never_queued) return false;
    const std::optional<DataCheck> check = request_.data_check();
    const bool has_count = request_.count() != nullptr;
    if (context_.settings().asynchronous ? has_count && !can_leave_count()
                                         : !request_.is_awaited_later || has_count || check)
        return false;
    // A queue that failed while a permutation was being copied back would leave half of it.
    size_t permuted = 0;
    bool unpacks = false;
    request_.accesses().for_each_column([&](const par_array& column, const Access& access) {
        if (access.role != Role::kPermuted) return;
        ++permuted;
        unpacks |= launcher_.strides() == Strides::kPacked && !is_packed(column);
    });
    if (unpacks || (is_composed_ && permuted > 1)) return false;
    // An empty segment may be a bad argument, which must change no data.
    return !check || check->allows_empty_segments;
}

}  // namespace libpar
