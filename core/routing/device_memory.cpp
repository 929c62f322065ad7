#include "routing/device_memory.h"

#include "devices/allocations.h"
#include "plugin/registry.h"
#include "process/start_lock.h"
#include "routing/fallback.h"

namespace libpar {

std::optional<par_array> allocate_with_device(std::string_view call, par_context& context, Memory kind,
                                              size_t size, par_type type) {
    const auto use_host = [&](const Setback& setback) {
        report_fallback(context.settings(), call, setback,
                        kind == Memory::kPinned ? "it gives pageable memory" : "it gives host memory");
        return std::nullopt;
    };
    Device* device = nullptr;
    try {
        device = context.route().device();
    } catch (const StartIsBlocked& blocked) {
        return use_host({&singleton<Backend>(), nullptr, blocked});
    }
    if (device == nullptr || device->backend.has_shut_down()) return std::nullopt;
    if (kind == Memory::kPinned && (size == 0 || device->memory.pin == nullptr)) return std::nullopt;
    try {
        context.note_use(*device);
        const Queue queue = context.stream().queue_on(*device);
        queue.require_alive();
        if (kind == Memory::kPinned)
            return packed_array(allocate_pinned(queue, size * size_of(type)), size, type);
        return par_array{size == 0 ? nullptr : allocate_on(&queue, size * size_of(type)), size, 0, type,
                         device->space};
    } catch (const Error& error) {
        if (kind == Memory::kDevice && device->why_lost() == nullptr) throw;
        return use_host({&device->backend, device, error});
    }
}

}  // namespace libpar
