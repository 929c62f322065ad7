#include "gpu/scratch_pool.h"

#include <algorithm>
#include <bit>

#include "gpu/arrays.h"

namespace gpu {
namespace {

constexpr size_t kSmallestBlock = 4096;
// Sizes are rounded up by at most this fraction, so that a slowly growing job seldom allocates.
constexpr size_t kStepsPerDoubling = 16;
// The pool holds at most twice what it has lent at once, but small blocks are not worth freeing.
constexpr size_t kAlwaysKeptBytes = size_t{64} << 20;

size_t block_bytes(size_t bytes) {
    const size_t step = std::max(std::bit_floor(bytes) / kStepsPerDoubling, kSmallestBlock);
    return std::max(divide_up(bytes, step) * step, bytes);
}

template <class Blocks>
size_t total_bytes(const Blocks& blocks) {
    size_t bytes = 0;
    for (const auto& block : blocks) bytes += block.bytes;
    return bytes;
}

}  // namespace

void* ScratchPool::take(Stream stream, size_t bytes) {
    bytes = block_bytes(bytes);
    if (void* data = reuse(stream, bytes)) return data;

    free_idle_beyond(idle_allowance(bytes));
    std::list<Block> fresh;
    fresh.push_back({nullptr, bytes, driver_.make_event(), stream});
    void* data = fresh.front().data = allocate_unpooled(bytes);
    const std::lock_guard lock(mutex_);
    taken_.splice(taken_.begin(), fresh);
    most_taken_bytes_ = std::max(most_taken_bytes_, total_bytes(taken_));
    return data;
}

void* ScratchPool::reuse(Stream stream, size_t bytes) {
    const std::lock_guard lock(mutex_);
    auto best = idle_.end();
    for (auto block = idle_.begin(); block != idle_.end(); ++block) {
        const bool fits = block->bytes >= bytes && block->bytes / 2 <= bytes;
        // One stream is never made to wait for another.
        if (fits && (best == idle_.end() || block->bytes < best->bytes) &&
            (block->last_stream == stream || block->last_use->has_passed()))
            best = block;
    }
    if (best == idle_.end()) return nullptr;
    // Even so: one handle can mean several streams, as the per-thread default stream's does.
    best->last_use->hold_back(stream);
    taken_.splice(taken_.begin(), idle_, best);
    most_taken_bytes_ = std::max(most_taken_bytes_, total_bytes(taken_));
    return best->data;
}

void ScratchPool::give_back(Stream stream, void* data) noexcept {
    std::list<Block> returned;
    std::unique_lock lock(mutex_);
    returned.splice(returned.begin(), taken_, std::ranges::find(taken_, data, &Block::data));
    lock.unlock();
    returned.front().last_stream = stream;
    if (status_of([&] { returned.front().last_use->record(stream); }) != PAR_OK) {
        // Nothing says when it is free. The call's result stands, and a broken device fails its next one.
        status_of([&] { driver_.release(data); });
        return;
    }
    lock.lock();
    idle_.splice(idle_.begin(), returned);
}

bool ScratchPool::has_lent(const void* data) {
    const std::lock_guard lock(mutex_);
    return std::ranges::find(taken_, data, &Block::data) != taken_.end();
}

void* ScratchPool::allocate_unpooled(size_t bytes) {
    try {
        return driver_.allocate(bytes);
    } catch (const Failure& failure) {
        std::unique_lock lock(mutex_);
        if (failure.status() != PAR_ERROR_MEMORY || idle_.empty()) throw;
    }
    trim();
    return driver_.allocate(bytes);
}

size_t ScratchPool::idle_allowance(size_t new_bytes) {
    const std::lock_guard lock(mutex_);
    const size_t taken = total_bytes(taken_) + new_bytes;
    return std::max(2 * std::max(most_taken_bytes_, taken) - taken, kAlwaysKeptBytes);
}

void ScratchPool::free_idle_beyond(size_t kept_bytes) {
    for (;;) {
        std::unique_lock lock(mutex_);
        if (total_bytes(idle_) <= kept_bytes) return;
        const Block oldest = std::move(idle_.back());
        idle_.pop_back();
        // Freeing waits for the device, which other threads need not.
        lock.unlock();
        driver_.release(oldest.data);
    }
}

}  // namespace gpu
