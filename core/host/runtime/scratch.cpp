#include "host/runtime/scratch.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "host/runtime/pages.h"
#include "process/locks.h"
#include "process/machine_share.h"
#include "process/resource_limits.h"
#include "support/arrays.h"
#include "support/error.h"

namespace libpar::host {
namespace {

// Rounds up by at most an eighth, so that calls of slowly growing sizes share a block.
size_t block_size(size_t bytes) {
    constexpr size_t kSmallestBlock = size_t{64} << 10;
    return round_up(bytes, std::max(kSmallestBlock, std::bit_floor(bytes) / 8));
}

// A kept block counts against a container's limit, so most of that is left to the program.
constexpr size_t kIdleShareOfMemory = 4;

constinit size_t idle_bytes_of_all = 0;  // guarded by Lock::kState

size_t total_bytes(std::span<const std::span<std::byte>> blocks) {
    size_t total = 0;
    for (const auto block : blocks) total += block.size();
    return total;
}

}  // namespace

std::span<std::byte> ScratchPool::acquire(size_t bytes) {
    if (bytes <= reserve_.size() - reserve_used_) {
        const std::span<std::byte> block = reserve_.subspan(reserve_used_, round_up(bytes, kCacheLineBytes));
        reserve_used_ += block.size();
        return block;
    }
    if (other_ != nullptr) return other_->acquire(bytes);
    // Its first use reads files, and may throw, which `release` must not.
    idle_limit();
    {
        const auto lock = hold(Lock::kState);
        std::span<std::byte>* best = nullptr;
        for (auto& block : idle_) {
            if (block.size() >= bytes && (best == nullptr || block.size() < best->size())) best = &block;
        }
        if (best != nullptr) {
            idle_bytes_of_all -= best->size();
            return std::exchange(*best, {});
        }
    }
    // All the idle blocks are too small. The new one replaces them, so the pool stays near its peak use.
    trim();
    const std::span<std::byte> block =
        bytes <= PTRDIFF_MAX ? map_pages(block_size(bytes)) : std::span<std::byte>();
    if (block.empty()) fail(PAR_ERROR_MEMORY, "cannot allocate ", bytes, " bytes of scratch memory");
    return block;
}

void ScratchPool::release(std::span<std::byte> block) noexcept {
    if (block.data() + block.size() == reserve_.data() + reserve_used_ && reserve_used_ != 0) {
        reserve_used_ -= block.size();
        return;
    }
    if (other_ != nullptr) return other_->release(block);
    {
        const size_t limit = idle_limit();
        const auto lock = hold(Lock::kState);
        auto& smallest = *std::ranges::min_element(idle_, {}, &std::span<std::byte>::size);
        const size_t if_kept = idle_bytes_of_all - smallest.size() + block.size();
        if (smallest.size() < block.size() && if_kept <= limit) {
            idle_bytes_of_all = if_kept;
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
        idle_bytes_of_all -= total_bytes(blocks);
    }
    for (const auto block : blocks) unmap_pages(block);
}

size_t ScratchPool::idle_limit() const {
    return given_limit_ != 0 ? given_limit_ : memory_limit() / kIdleShareOfMemory / machine_share().processes;
}

size_t ScratchPool::idle_bytes() const {
    const auto lock = hold(Lock::kState);
    return total_bytes(idle_);
}

}  // namespace libpar::host
