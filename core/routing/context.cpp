#include "routing/context.h"

#include <algorithm>
#include <utility>

#include "plugin/registry.h"
#include "process/locks.h"

using namespace libpar;

constexpr uint64_t kNothingQueued = UINT64_MAX;

par_context::par_context(const par_options& options) : par_context(read_settings(options)) {}

par_context::par_context(Settings settings)
    : settings_(std::move(settings)), scratch_(settings_.scratch_limit) {
    check_stream(settings_);
}

par_context& par_context::or_default(par_context* context) {
    return context != nullptr ? *context : singleton<par_context>();
}

par_context& par_context::checking() {
    static constinit std::atomic<par_context*> slot;
    return once(slot, [] {
        // It opens no plugin, and keeps none of the scratch that it lays out.
        const Preferences builtin{"the checking context", {{"builtin"}}, true};
        return std::make_unique<par_context>(
            Settings{.backend = builtin, .host_backend = builtin, .only_checks = true, .scratch_limit = 1});
    });
}

const Route& par_context::route() { return route_.get(settings_, Registry::instance().retry_loads()); }

Stream par_context::stream() {
    if (settings_.stream == nullptr && !settings_.allocator) return {};
    const Device* device = route().device();
    if (settings_.allocator && device != nullptr && (device->memory.flags & PAR_MEMORY_USES_ALLOCATOR) == 0)
        fail(PAR_ERROR_UNSUPPORTED, device->backend.name(), " cannot take its memory from options.allocator");
    return {device, settings_.stream, settings_.allocator ? &*settings_.allocator : nullptr};
}

void par_context::note_use(Device& device) {
    const auto lock = hold(Lock::kState);
    used_devices_.try_emplace(&device, kNothingQueued);
}

void par_context::note_queued(const Queue& queue) {
    const auto lock = hold(Lock::kState);
    uint64_t& since = used_devices_.at(&queue.device());
    since = std::min(since, queue.known_failures());
}

void par_context::finish_queued(Device& device) {
    if (!settings_.asynchronous) return;
    Queue queue = stream().queue_on(device);
    queue.refuse_in_capture();
    auto lock = hold(Lock::kState);
    queue.answer_for_work_since(
        std::exchange(used_devices_.try_emplace(&device, kNothingQueued).first->second, kNothingQueued));
    lock.unlock();
    DeferredChecks& checks = deferred_checks(device);
    try {
        queue.wait();
    } catch (const Error&) {
        checks.discard();
        throw;
    }
    checks.report();
}

DeferredChecks& par_context::deferred_checks(Device& device) {
    const auto lock = hold(Lock::kState);
    return deferred_checks_[&device];
}

std::vector<Queue> par_context::used_queues() {
    auto lock = hold(Lock::kState);
    const std::map<Device*, uint64_t> devices = used_devices_;
    lock.unlock();
    std::vector<Queue> queues;
    for (const auto& [device, since] : devices) {
        if (device->backend.can_be_entered()) queues.push_back(stream().queue_on(*device));
    }
    return queues;
}
