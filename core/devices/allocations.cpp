#include "devices/allocations.h"

#include <set>

#include "process/locks.h"
#include "process/once.h"

namespace libpar {
namespace {

using Blocks = std::set<std::pair<uint32_t, void*>>;

// Guarded by Lock::kState. Knowing them turns a double or wrong free into an error.
Blocks& live_blocks() {
    static constinit std::atomic<Blocks*> slot;
    return once(slot, [] { return std::make_unique<Blocks>(); });
}

}  // namespace

void* allocate_on(const Queue& queue, size_t bytes) {
    void* data = queue.allocate(PAR_FOR_ARRAY, bytes);
    try {
        const auto lock = hold(Lock::kState);
        live_blocks().emplace(queue.device().space, data);
    } catch (const std::bad_alloc&) {
        queue.release(PAR_FOR_ARRAY, data);
        throw;
    }
    return data;
}

bool deallocate_on(const Queue& queue, void* data) {
    auto lock = hold(Lock::kState);
    const bool was_live = live_blocks().erase({queue.device().space, data}) != 0;
    lock.unlock();
    if (was_live) queue.release(PAR_FOR_ARRAY, data);
    return was_live;
}

}  // namespace libpar
