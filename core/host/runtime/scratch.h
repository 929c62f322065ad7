// Temporary memory for host algorithms.
#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "host/runtime/tuning.h"

namespace libpar::host {

// Caches a context's scratch between calls, since faulting in fresh pages costs as much as sorting them. It
// keeps a block only while the idle scratch of all pools together stays within its limit.
class ScratchPool {
public:
    // A limit of 0 stands for a quarter of the process's share of the memory that it may use.
    explicit ScratchPool(size_t idle_limit = 0) : given_limit_(idle_limit) {}
    // This pool is for one thread at a time. It hands out `reserve` as a stack, which takes no lock, and then
    // turns to the other pool.
    ScratchPool(std::span<std::byte> reserve, ScratchPool& other) : reserve_(reserve), other_(&other) {}
    ScratchPool(const ScratchPool&) = delete;
    ScratchPool& operator=(const ScratchPool&) = delete;
    ~ScratchPool() {
        if (other_ == nullptr) trim();
    }

    // Throws PAR_ERROR_MEMORY.
    std::span<std::byte> acquire(size_t bytes);
    void release(std::span<std::byte> block) noexcept;
    void trim() noexcept;
    size_t idle_bytes() const;
    size_t idle_limit() const;

private:
    static constexpr size_t kMostIdleBlocks = 16;  // enough for nested and concurrent calls
    using Blocks = std::array<std::span<std::byte>, kMostIdleBlocks>;

    Blocks idle_{};  // guarded by Lock::kState
    size_t given_limit_ = 0;
    std::span<std::byte> reserve_;
    size_t reserve_used_ = 0;
    ScratchPool* other_ = nullptr;
};

// Uninitialised, cache-line-aligned memory for one call. A small amount comes from the stack, without a lock.
class Scratch {
public:
    Scratch(ScratchPool& pool, size_t bytes)
        : pool_(pool) {  // NOLINT(cppcoreguidelines-pro-type-member-init)
        if (bytes > local_.size()) block_ = pool.acquire(bytes);
    }
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch() {
        if (!block_.empty()) pool_.release(block_);
    }

    std::byte* data() { return block_.empty() ? local_.data() : block_.data(); }

private:
    alignas(kCacheLineBytes) std::array<std::byte, 4096> local_;
    ScratchPool& pool_;
    std::span<std::byte> block_;
};

}  // namespace libpar::host
