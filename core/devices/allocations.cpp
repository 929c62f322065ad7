#include "devices/allocations.h"

#include <new>

#include "host/runtime/pages.h"
#include "host/runtime/tuning.h"
#include "plugin/registry.h"
#include "process/locks.h"
#include "process/once.h"
#include "process/readable.h"
#include "support/arrays.h"

namespace libpar {
namespace {

constexpr std::align_val_t kAlignment{host::kCacheLineBytes};

struct LiveBlock {
    size_t bytes;
    Device* pinned_by = nullptr;
    host::ScratchPool* lent_by = nullptr;
};

// Its keys are each block's space and address. It is guarded by Lock::kState.
struct LiveBlocks : std::map<std::pair<uint32_t, const void*>, LiveBlock> {};

// Until this is set, looking for an address takes no lock.
constinit std::atomic<bool> has_had_device_blocks = false;

uint32_t space_of(const Queue* queue) { return queue != nullptr ? queue->device().space : 0; }

std::span<std::byte> obtain(const Queue* queue, size_t bytes) {
    if (queue != nullptr) return {static_cast<std::byte*>(queue->allocate(PAR_FOR_ARRAY, bytes)), bytes};
    if (bytes >= host::kHugePageBytes) return host::map_pages(bytes);
    void* data = ::operator new(round_up(bytes, host::kCacheLineBytes), kAlignment, std::nothrow);
    return {static_cast<std::byte*>(data), data != nullptr ? bytes : 0};
}

void give_back(const Queue* queue, void* data, const LiveBlock& block) {
    if (queue != nullptr) return queue->release(PAR_FOR_ARRAY, data);
    if (block.lent_by != nullptr) return block.lent_by->release({static_cast<std::byte*>(data), block.bytes});
    if (block.pinned_by == nullptr && block.bytes < host::kHugePageBytes)
        return ::operator delete(data, kAlignment);
    // If this throws the pages stay, since the runtime would take whatever was mapped there next for them.
    if (block.pinned_by != nullptr && block.pinned_by->backend.can_be_entered())
        Queue(*block.pinned_by, nullptr).unpin(data);
    host::unmap_pages({static_cast<std::byte*>(data), block.bytes});
}

void* record_block(const Queue* queue, void* data, const LiveBlock& block) {
    try {
        const auto lock = hold(Lock::kState);
        singleton<LiveBlocks>().try_emplace({space_of(queue), data}, block);
    } catch (const std::bad_alloc&) {
        give_back(queue, data, block);
        throw;
    }
    if (queue != nullptr) has_had_device_blocks = true;
    return data;
}

uint32_t space_of_live_block(const void* address) {
    const auto lock = hold(Lock::kState);
    const auto& blocks = singleton<LiveBlocks>();
    for (auto first = blocks.lower_bound({1, nullptr}); first != blocks.end();) {
        const uint32_t space = first->first.first;
        if (const auto after = blocks.upper_bound({space, address}); after != first) {
            const auto& [key, block] = *std::prev(after);
            if (address < static_cast<const std::byte*>(key.second) + block.bytes) return space;
        }
        first = blocks.lower_bound({space + 1, nullptr});
    }
    return 0;
}

std::span<std::byte> require_block(std::span<std::byte> block, size_t bytes) {
    if (block.empty()) fail(PAR_ERROR_MEMORY, "cannot allocate ", bytes, " bytes of host memory");
    return block;
}

}  // namespace

void* allocate_on(const Queue* queue, size_t bytes) {
    const std::span<std::byte> block = require_block(obtain(queue, bytes), bytes);
    return record_block(queue, block.data(), {block.size()});
}

// The pages are the core's and not the runtime's, so that they outlive a reset of the device.
void* allocate_pinned(const Queue& queue, size_t bytes) {
    const std::span<std::byte> pages = require_block(host::map_pages(bytes), bytes);
    try {
        queue.pin(pages);
    } catch (...) {
        host::unmap_pages(pages);
        throw;
    }
    return record_block(nullptr, pages.data(), {pages.size(), &queue.device()});
}

void* borrow_scratch(host::ScratchPool& pool, size_t bytes) {
    const std::span<std::byte> block = pool.acquire(bytes);
    return record_block(nullptr, block.data(), {.bytes = block.size(), .lent_by = &pool});
}

bool deallocate_on(const Queue* queue, void* data) {
    auto lock = hold(Lock::kState);
    const auto entry = singleton<LiveBlocks>().extract({space_of(queue), data});
    lock.unlock();
    if (entry) give_back(queue, data, entry.mapped());
    return !entry.empty();
}

Device* pinner_of(const void* data) {
    const auto lock = hold(Lock::kState);
    const auto& blocks = singleton<LiveBlocks>();
    const auto found = blocks.find({0, data});
    return found != blocks.end() ? found->second.pinned_by : nullptr;
}

uint32_t space_holding(const void* address) {
    const Device* owner = Backend::any_knows_addresses() ? Registry::instance().owner_of(address) : nullptr;
    if (owner != nullptr) return owner->space;
    const uint32_t space = has_had_device_blocks ? space_of_live_block(address) : 0;
    if (space == 0) return 0;
    // After a reset, or in a forked child, a block's addresses may have gone to the host's heap.
    Device& device = Registry::instance().device(space);
    const bool may_be_stale =
        device.memory.owns != nullptr || device.why_lost() != nullptr || !device.backend.can_be_entered();
    return may_be_stale && is_readable(address) ? 0 : space;
}

}  // namespace libpar
