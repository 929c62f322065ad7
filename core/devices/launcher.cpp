#include "devices/launcher.h"

#include "plugin/plugin_request.h"
#include "process/float_mode.h"

namespace libpar {

template <class Call>
void Launcher::call(std::string_view action, const Request& request, const Call& function,
                    int32_t* has_bad_data) const {
    const StandardFloatMode mode;
    const PluginRequest view(request, transport_.host(), queue_ ? queue_->handle() : nullptr, threads_,
                             has_bad_data);
    const auto with_view = [&] { return function(view.get()); };
    if (queue_) return queue_->call(action, with_view);
    if (const std::optional<Error> error = call_plugin(with_view))
        throw in_words(backend_.name(), action, *error);
}

void Launcher::estimate(const Request& request, double& seconds) const {
    if (request.rounds() && transport_.host().deterministic &&
        (algorithms_.flags & PAR_ALGORITHMS_KEEP_FLOAT_ORDER) == 0) {
        fail(PAR_ERROR_UNSUPPORTED, backend_.name(),
             " lacks PAR_ALGORITHMS_KEEP_FLOAT_ORDER, which deterministic mode demands");
    }
    if (algorithms_.estimate == nullptr) return;
    call("estimate", request, [&](const par_request* view) { return algorithms_.estimate(view, &seconds); });
}

void Launcher::launch(const Request& request) const {
    if (queue_ && request.count() != nullptr && request.device_count == nullptr) queue_->refuse_in_capture();
    const auto* group = std::get_if<Group>(&request.family);
    if (group == nullptr || group->builtins.empty())
        return call("run it", request, entry_for(algorithms_, request, queue_ != nullptr));
    if (!launch_and_check(request)) fail(PAR_ERROR_INDEX, "an index is out of range");
}

bool Launcher::checks_data_of(const Request& request) const {
    return (algorithms_.flags & PAR_ALGORITHMS_CHECK_DATA) != 0 &&
           function_for(algorithms_, request, queue_ != nullptr) == nullptr;
}

bool Launcher::can_count_on_device() const {
    return (algorithms_.flags & PAR_ALGORITHMS_COUNT_ON_DEVICE) != 0 && strides() == Strides::kAny;
}

bool Launcher::launch_and_check(const Request& request) const {
    if (queue_) queue_->refuse_in_capture();
    int32_t has_bad_data = 0;
    call("run it", request, algorithms_.run, &has_bad_data);
    return has_bad_data == 0;
}

void Launcher::launch_step(const Request& step) const {
    if (step.is_empty()) return;
    if (entry_for(algorithms_, step, true) == nullptr) {
        fail(PAR_ERROR_UNSUPPORTED, backend_.name(),
             " does not offer all of sort, argsort, scan, reduce and transform, which it is made of",
             missing_capabilities(&algorithms_, step));
    }
    double seconds = 0;
    estimate(step, seconds);
    Staging staging(transport_, step, {space(), strides(), Completion::kQueued});
    launch(staging.request());
    staging.fetch_results();
    staging.commit();
}

bool Launcher::try_step(const Request& step) const {
    try {
        launch_step(step);
        return true;
    } catch (const Error& error) {
        if (error.status() != PAR_ERROR_UNSUPPORTED || function_for(algorithms_, step, true) != nullptr)
            throw;
        return false;
    }
}

}  // namespace libpar
