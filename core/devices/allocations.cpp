#include "devices/allocations.h"

#include <new>

#include "host/runtime/pages.h"
#include "host/runtime/tuning.h"
#include "process/locks.h"
#include "process/once.h"
#include "support/arrays.h"

namespace libpar {
namespace {

constexpr std::align_val_t kAlignment{host::kCacheLineBytes};

// Maps each block's space and address to its size. It is guarded by Lock::kState.
struct LiveBlocks : std::map<std::pair<uint32_t, void*>, size_t> {};

uint32_t space_of(const Queue* queue) { return queue != nullptr ? queue->device().space : 0; }

std::span<std::byte> obtain(const Queue* queue, size_t bytes) {
    if (queue != nullptr) return {static_cast<std::byte*>(queue->allocate(PAR_FOR_ARRAY, bytes)), bytes};
    if (bytes >= host::kHugePageBytes) return host::map_pages(bytes);
    void* data = ::operator new(round_up(bytes, host::kCacheLineBytes), kAlignment, std::nothrow);
    return {static_cast<std::byte*>(data), data != nullptr ? bytes : 0};
}

void give_back(const Queue* queue, std::span<std::byte> block) {
    if (queue != nullptr) return queue->release(PAR_FOR_ARRAY, block.data());
    if (block.size() >= host::kHugePageBytes) return host::unmap_pages(block);
    ::operator delete(block.data(), kAlignment);
}

}  // namespace

void* allocate_on(const Queue* queue, size_t bytes) {
    const std::span<std::byte> block = obtain(queue, bytes);
    if (block.empty()) fail(PAR_ERROR_MEMORY, "cannot allocate ", bytes, " bytes of host memory");
    try {
        const auto lock = hold(Lock::kState);
        singleton<LiveBlocks>().try_emplace({space_of(queue), block.data()}, block.size());
    } catch (const std::bad_alloc&) {
        give_back(queue, block);
        throw;
    }
    return block.data();
}

bool deallocate_on(const Queue* queue, void* data) {
    auto lock = hold(Lock::kState);
    const auto entry = singleton<LiveBlocks>().extract({space_of(queue), data});
    lock.unlock();
    if (entry) give_back(queue, {static_cast<std::byte*>(data), entry.mapped()});
    return !entry.empty();
}

}  // namespace libpar
