#include "routing/device_memory.h"

#include "devices/allocations.h"
#include "plugin/registry.h"
#include "process/start_lock.h"
#include "routing/fallback.h"

namespace libpar {
namespace {

Device* started_device(par_context& context) {
    try {
        return context.route().device();
    } catch (const StartIsBlocked& blocked) {
        report_fallback(context.settings(), "par_alloc", {&Registry::instance().builtin(), nullptr, blocked},
                        "it gives host memory");
        return nullptr;
    }
}

}  // namespace

std::optional<par_array> allocate_on_device(par_context& context, size_t size, par_type type) {
    Device* device = started_device(context);
    if (device == nullptr || device->backend.has_shut_down()) return std::nullopt;
    try {
        context.note_use(*device);
        const Queue queue = context.stream().queue_on(*device);
        queue.require_alive();
        return par_array{size == 0 ? nullptr : allocate_on(&queue, size * size_of(type)), size, 0, type,
                         device->space};
    } catch (const Error& error) {
        if (device->why_lost() == nullptr) throw;
        report_fallback(context.settings(), "par_alloc", {&device->backend, device, error},
                        "it gives host memory");
        return std::nullopt;
    }
}

}  // namespace libpar
