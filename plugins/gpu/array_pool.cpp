#include "gpu/array_pool.h"

#include <algorithm>

namespace gpu {
namespace {

// This many are searched quickly, and serve the temporaries of a long pipeline.
constexpr size_t kMostIdleBlocks = 256;

}  // namespace

void ArrayPool::note_graph() {
    const std::lock_guard lock(stream_mutex_);
    has_several_streams_ = true;
}

bool ArrayPool::is_only_stream(Stream stream) {
    const std::lock_guard lock(stream_mutex_);
    return !has_several_streams_ && only_stream_ == stream;
}

void ArrayPool::note_stream(Stream stream) {
    const std::lock_guard lock(stream_mutex_);
    if (!only_stream_) only_stream_ = stream;
    has_several_streams_ |= only_stream_ != stream || is_per_thread(stream);
    // Only the default stream is surely the one it was: the program may get a destroyed stream's handle
    // again.
    if (!is_release_pending_ || (!has_several_streams_ && stream == nullptr)) return;
    is_release_pending_ = !last_release_->is_complete();
    if (is_release_pending_) last_release_->make_stream_wait(stream);
}

void ArrayPool::order_after_users(Stream stream) {
    note_stream(stream);
    std::unique_lock lock(stream_mutex_);
    if (has_several_streams_) {
        lock.unlock();
        return driver_.wait_for_all();
    }
    if (!last_release_) last_release_ = driver_.make_event();
    last_release_->record(stream);
    is_release_pending_ = true;
}

void* ArrayPool::reuse(size_t bytes) {
    const std::lock_guard lock(mutex_);
    const auto block = std::ranges::find(idle_, bytes, &Block::bytes);
    if (block == idle_.end()) return nullptr;
    void* const data = live_.emplace(block->data, bytes).first->first;
    idle_.erase(block);
    idle_bytes_ -= bytes;
    live_bytes_ += bytes;
    return data;
}

void ArrayPool::adopt(void* data, size_t bytes) {
    std::unique_lock lock(mutex_);
    try {
        live_.emplace(data, bytes);
    } catch (const std::bad_alloc&) {
        driver_.release(data);
        throw;
    }
    live_bytes_ += bytes;
    peak_bytes_ = std::max(peak_bytes_, live_bytes_);
    // The pool never holds more than the program's arrays once took together.
    const size_t kept_bytes = peak_bytes_ - live_bytes_;
    lock.unlock();
    status_of([&] { free_idle_beyond(kMostIdleBlocks, kept_bytes); });
}

void ArrayPool::release(Stream stream, void* data) {
    std::unique_lock lock(mutex_);
    const size_t bytes = live_.extract(data).mapped();
    live_bytes_ -= bytes;
    lock.unlock();
    std::list<Block> returned;
    const par_status status = status_of([&] {
        returned.push_back({data, bytes});
        order_after_users(stream);
    });
    // Without that order the block cannot be reused safely.
    if (status != PAR_OK) return driver_.release(data);
    lock.lock();
    idle_.splice(idle_.begin(), returned);
    idle_bytes_ += bytes;
    lock.unlock();
    free_idle_beyond(kMostIdleBlocks, SIZE_MAX);
}

bool ArrayPool::free_idle_beyond(size_t kept_blocks, size_t kept_bytes) {
    for (bool has_freed = false;; has_freed = true) {
        std::unique_lock lock(mutex_);
        if (idle_.size() <= kept_blocks && idle_bytes_ <= kept_bytes) return has_freed;
        const Block oldest = idle_.back();
        idle_.pop_back();
        idle_bytes_ -= oldest.bytes;
        // Freeing synchronises the device, so it must not hold up other threads.
        lock.unlock();
        driver_.release(oldest.data);
    }
}

}  // namespace gpu
