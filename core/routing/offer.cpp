#include "routing/offer.h"

#include <algorithm>

#include "devices/composed/catalogue.h"
#include "plugin/plugin_request.h"
#include "process/float_mode.h"
#include "support/arrays.h"

namespace libpar {
namespace {

// An empty reduce gives its init, and any other empty request nothing.
void finish_empty(const Transport& transport, const Request& request) {
    if (request.algorithm != Algorithm::kReduce) return;
    const par_array& out = request.outputs[0];
    transport.copy(packed_array(request.init, 1, out.type), out);
    if (out.space != 0) transport.queue(out.space).wait();
}

}  // namespace

Offer::Offer(par_context& context, const Transport& transport, const Request& request,
             const Destination& destination)
    : context_(context),
      transport_(transport),
      request_(request),
      destination_(destination),
      algorithms_(*destination.backend->algorithms()) {
    if (destination.device != nullptr) queue_ = &transport.queue(destination.device->space);
}

template <class Call>
void Offer::call(std::string_view action, const Request& request, const Call& function) const {
    const StandardFloatMode mode;
    const PluginRequest view(request, transport_.host(), queue_ ? queue_->handle() : nullptr,
                             context_.settings().deterministic ? PAR_REQUEST_DETERMINISTIC : 0,
                             destination_.threads);
    const auto with_view = [&] { return function(view.get()); };
    if (queue_) return queue_->call(action, with_view);
    if (const std::optional<Error> error = call_plugin(with_view))
        throw in_words(destination_.backend->name(), action, *error);
}

std::optional<Error> Offer::estimate(double& seconds) const {
    if (algorithms_.estimate == nullptr || request_.size == 0 || is_in_catalogue(request_.algorithm))
        return std::nullopt;
    try {
        call("estimate", request_,
             [&](const par_request* view) { return algorithms_.estimate(view, &seconds); });
        return std::nullopt;
    } catch (const Error& error) {
        return error;
    }
}

std::optional<Error> Offer::run() const {
    const bool only_queued = is_only_queued();
    if (queue_) context_.note_use(queue_->device());
    // A failure of earlier work must not be taken for this call's, which a fallback would hide.
    if (queue_ && !only_queued) context_.finish_queued(queue_->device());

    bool can_repeat = true;
    try {
        if (request_.size == 0 && !runs_when_empty(request_.algorithm)) {
            finish_empty(transport_, request_);
            return std::nullopt;
        }
        const Staging staging(transport_, request_, queue_ ? queue_->device().space : 0, strides(),
                              only_queued ? Completion::kQueued : Completion::kAwaited);
        try {
            can_repeat = !staging.works_on_originals();
            run_staged(staging.request(), only_queued);
        } catch (const Error& error) {
            can_repeat = can_repeat || is_refusal(error);
            throw;
        }
        if (queue_ && !only_queued) queue_->wait();
        staging.fetch_results();
        can_repeat = false;
        staging.commit();
        if (queue_ && only_queued) context_.note_queued(*queue_);
        return std::nullopt;
    } catch (const Error& error) {
        // Bad data would be as bad on any backend.
        if (!can_repeat || error.status() == PAR_ERROR_INDEX || error.status() == PAR_ERROR_ARGUMENT) throw;
        return error;
    }
}

void Offer::run_staged(const Request& request, bool only_queued) const {
    if (!is_in_catalogue(request.algorithm))
        return call("run it", request, function_for(algorithms_, request));
    composed::Target target{transport_, queue_->device().space, algorithms_,
                            [&](const Request& step) { run_step(step); }, nullptr};
    if (only_queued)
        target.defer = [&](const par_array& verdict) {
            context_.deferred_checks(queue_->device()).add(request, verdict);
        };
    composed::run(target, request);
}

void Offer::run_step(const Request& step) const {
    const par_algorithm_fn function = function_for(algorithms_, step);
    if (function == nullptr)
        fail(PAR_ERROR_UNSUPPORTED, destination_.backend->name(),
             " does not offer all of sort, argsort, scan, reduce and transform, which it is made of");
    double seconds = 0;
    if (algorithms_.estimate != nullptr)
        call("estimate", step, [&](const par_request* view) { return algorithms_.estimate(view, &seconds); });
    const Staging staging(transport_, step, queue_->device().space, strides(), Completion::kQueued);
    call("run it", staging.request(), function);
    staging.fetch_results();
    staging.commit();
}

Strides Offer::strides() const {
    return (algorithms_.flags & PAR_ALGORITHMS_TAKE_STRIDES) != 0 ? Strides::kAny : Strides::kPacked;
}

bool Offer::is_only_queued() const {
    // A queue that failed while a sort's results were being copied back would leave half of them.
    const bool unpacks = strides() == Strides::kPacked && !std::ranges::all_of(request_.outputs, is_packed);
    const bool returns_two_columns =
        request_.algorithm == Algorithm::kSegmentedSort && request_.outputs.size() > 1;
    if ((sorts_in_place(request_.algorithm) && unpacks) || returns_two_columns || request_.count != nullptr)
        return false;
    // An empty segment would then be a bad argument, which must change no data.
    if (!allows_empty_segments(request_)) return false;
    const auto on_device = [](const par_array& array) { return array.space != 0 || array.type == 0; };
    return context_.settings().asynchronous && std::ranges::all_of(request_.inputs, on_device) &&
           std::ranges::all_of(request_.outputs, on_device);
}

}  // namespace libpar
