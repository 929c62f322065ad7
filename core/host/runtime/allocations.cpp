#include "host/runtime/allocations.h"

#include <map>
#include <new>

#include "host/runtime/pages.h"
#include "host/runtime/tuning.h"
#include "process/locks.h"
#include "process/once.h"
#include "support/arrays.h"
#include "support/error.h"

namespace libpar::host {
namespace {

constexpr std::align_val_t kAlignment{kCacheLineBytes};

using Blocks = std::map<void*, std::span<std::byte>>;

// Guarded by Lock::kState. Knowing them turns a double or wrong free into an error.
Blocks& live_blocks() {
    static constinit std::atomic<Blocks*> slot;
    return once(slot, [] { return std::make_unique<Blocks>(); });
}

std::span<std::byte> obtain(size_t bytes) {
    if (bytes >= kHugePageBytes) return map_pages(bytes);
    void* data = ::operator new(round_up(bytes, kCacheLineBytes), kAlignment, std::nothrow);
    return {static_cast<std::byte*>(data), data != nullptr ? bytes : 0};
}

void give_back(std::span<std::byte> block) {
    if (block.size() >= kHugePageBytes) return unmap_pages(block);
    ::operator delete(block.data(), kAlignment);
}

}  // namespace

void* allocate(size_t bytes) {
    const std::span<std::byte> block = obtain(bytes);
    if (block.empty()) fail(PAR_ERROR_MEMORY, "cannot allocate ", bytes, " bytes of host memory");
    try {
        const auto lock = hold(Lock::kState);
        live_blocks().emplace(block.data(), block);
    } catch (...) {
        give_back(block);
        throw;
    }
    return block.data();
}

bool deallocate(void* data) {
    auto lock = hold(Lock::kState);
    const auto entry = live_blocks().extract(data);
    lock.unlock();
    if (entry) give_back(entry.mapped());
    return !entry.empty();
}

}  // namespace libpar::host
