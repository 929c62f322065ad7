#include "gpu/scratch_pool.h"

#include <algorithm>
#include <bit>

#include "gpu/arrays.h"

namespace gpu {
namespace {

constexpr size_t kSmallestBlock = 4096;
// Sizes are rounded up to this many size classes per doubling, so that a slowly growing job seldom allocates.
constexpr size_t kStepsPerDoubling = 16;
// The pool holds at most twice its peak use, but this many idle bytes are not worth freeing.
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

void* ScratchPool::acquire(const par_queue& queue, size_t bytes) {
    if (void* data = borrowed_.acquire(queue, bytes)) return data;
    Stream stream = queue.stream;
    bytes = block_bytes(bytes);
    if (void* data = reuse(stream, bytes)) return data;

    free_idle_beyond(idle_allowance(bytes));
    std::list<Block> fresh;
    fresh.push_back({nullptr, bytes, driver_.make_event(), stream});
    void* data = fresh.front().data = allocate_unpooled(bytes);
    const std::lock_guard lock(mutex_);
    in_use_.splice(in_use_.begin(), fresh);
    peak_bytes_ = std::max(peak_bytes_, total_bytes(in_use_));
    return data;
}

void* ScratchPool::reuse(Stream stream, size_t bytes) {
    const std::lock_guard lock(mutex_);
    auto best = idle_.end();
    for (auto block = idle_.begin(); block != idle_.end(); ++block) {
        const bool fits = block->bytes >= bytes && block->bytes / 2 <= bytes;
        // Another stream's block is reused only once its work is complete, so that no stream stalls.
        if (fits && (best == idle_.end() || block->bytes < best->bytes) &&
            (block->is_idle || block->last_stream == stream || block->last_use->is_complete()))
            best = block;
    }
    if (best == idle_.end()) return nullptr;
    // Even the same handle must wait, since the per-thread default stream is one handle for many streams.
    if (!best->is_idle) best->last_use->make_stream_wait(stream);
    in_use_.splice(in_use_.begin(), idle_, best);
    peak_bytes_ = std::max(peak_bytes_, total_bytes(in_use_));
    return best->data;
}

void ScratchPool::release(const par_queue& queue, void* data, bool is_idle) noexcept {
    if (borrowed_.holds(data))
        return void(
            status_of([&] { borrowed_.release(queue, data, is_idle ? Users::kNone : Users::kOwnStream); }));
    Stream stream = queue.stream;
    std::list<Block> returned;
    std::unique_lock lock(mutex_);
    returned.splice(returned.begin(), in_use_, std::ranges::find(in_use_, data, &Block::data));
    lock.unlock();
    returned.front().last_stream = stream;
    returned.front().is_idle = is_idle;
    if (!is_idle && status_of([&] { returned.front().last_use->record(stream); }) != PAR_OK) {
        // Without the event the block cannot be reused safely, so it is freed. The call's result stands, and
        // a broken device will fail its next call.
        status_of([&] { driver_.release(data); });
        return;
    }
    lock.lock();
    idle_.splice(idle_.begin(), returned);
}

bool ScratchPool::is_in_use(const void* data) {
    if (borrowed_.holds(data)) return true;
    const std::lock_guard lock(mutex_);
    return std::ranges::find(in_use_, data, &Block::data) != in_use_.end();
}

void* ScratchPool::allocate_unpooled(size_t bytes) {
    try {
        return driver_.allocate(bytes);
    } catch (const Failure& failure) {
        if (failure.status() != PAR_ERROR_MEMORY || !trim()) throw;
    }
    return driver_.allocate(bytes);
}

bool ScratchPool::trim() {
    std::unique_lock lock(mutex_);
    const bool has_idle = !idle_.empty();
    lock.unlock();
    free_idle_beyond(0);
    return arrays_.trim() || has_idle;
}

size_t ScratchPool::idle_allowance(size_t new_bytes) {
    const std::lock_guard lock(mutex_);
    const size_t in_use = total_bytes(in_use_) + new_bytes;
    return std::max(2 * std::max(peak_bytes_, in_use) - in_use, kAlwaysKeptBytes);
}

void ScratchPool::free_idle_beyond(size_t kept_bytes) {
    for (;;) {
        std::unique_lock lock(mutex_);
        if (total_bytes(idle_) <= kept_bytes) return;
        const Block oldest = std::move(idle_.back());
        idle_.pop_back();
        // Freeing synchronises the device, so it must not hold up other threads.
        lock.unlock();
        driver_.release(oldest.data);
    }
}

}  // namespace gpu
