#include "host/runtime/scratch.h"

#include <unistd.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "host/runtime/pages.h"
#include "process/locks.h"
#include "process/once.h"
#include "support/arrays.h"
#include "support/error.h"

namespace libpar::host {
namespace {

// Rounds up by at most an eighth, so that calls of slowly growing sizes share a block.
size_t block_size(size_t bytes) {
    constexpr size_t kSmallestBlock = size_t{64} << 10;
    return round_up(bytes, std::max(kSmallestBlock, std::bit_floor(bytes) / 8));
}

size_t most_idle_bytes() {
    return remembered(
        [] { return static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) / 4 * sysconf(_SC_PAGESIZE); });
}

size_t total_bytes(std::span<const std::span<std::byte>> blocks) {
    size_t total = 0;
    for (const auto block : blocks) total += block.size();
    return total;
}

}  // namespace

std::span<std::byte> ScratchPool::acquire(size_t bytes) {
    {
        const auto lock = hold(Lock::kState);
        std::span<std::byte>* best = nullptr;
        for (auto& block : idle_) {
            if (block.size() >= bytes && (best == nullptr || block.size() < best->size())) best = &block;
        }
        if (best != nullptr) return std::exchange(*best, {});
    }
    // All the idle blocks are too small. The new one replaces them, so the pool stays near its peak use.
    trim();
    const std::span<std::byte> block =
        bytes <= PTRDIFF_MAX ? map_pages(block_size(bytes)) : std::span<std::byte>();
    if (block.empty()) fail(PAR_ERROR_MEMORY, "cannot allocate ", bytes, " bytes of scratch memory");
    return block;
}

void ScratchPool::release(std::span<std::byte> block) noexcept {
    const size_t limit = most_idle_bytes();
    {
        const auto lock = hold(Lock::kState);
        auto& smallest = *std::ranges::min_element(idle_, {}, &std::span<std::byte>::size);
        if (smallest.size() < block.size() && total_bytes(idle_) - smallest.size() + block.size() <= limit) {
            std::swap(smallest, block);
        }
    }
    unmap_pages(block);
}

void ScratchPool::trim() noexcept {
    Blocks blocks{};
    {
        const auto lock = hold(Lock::kState);
        blocks.swap(idle_);
    }
    for (const auto block : blocks) unmap_pages(block);
}

size_t ScratchPool::idle_bytes() const {
    const auto lock = hold(Lock::kState);
    return total_bytes(idle_);
}

}  // namespace libpar::host
