#include "gpu/array_pool.h"

#include <algorithm>

namespace gpu {
namespace {

// This many are searched quickly, and serve the temporaries of a long pipeline.
constexpr size_t kMostIdleBlocks = 256;

}  // namespace

void ArrayPool::note_graph() {
    const std::lock_guard lock(mutex_);
    has_several_streams_ = true;
}

bool ArrayPool::is_only_stream(Stream stream) {
    const uint64_t identity = driver_.identity_of(stream);
    const std::lock_guard lock(mutex_);
    return !has_several_streams_ && only_stream_ == identity;
}

void ArrayPool::note_stream(Stream stream) {
    const uint64_t identity = driver_.identity_of(stream);
    const std::lock_guard lock(mutex_);
    if (!only_stream_) only_stream_ = identity;
    has_several_streams_ |= only_stream_ != identity || is_per_thread(stream);
    if (!has_several_streams_ || !is_reuse_pending_) return;
    is_reuse_pending_ = !last_reuse_->is_complete();
    if (is_reuse_pending_) last_reuse_->make_stream_wait(stream);
}

void ArrayPool::settle(std::unique_lock<std::mutex>& lock) {
    const uint64_t releases = releases_;
    lock.unlock();
    driver_.wait_for_all();
    lock.lock();
    settled_releases_ = std::max(settled_releases_, releases);
}

void* ArrayPool::reuse(Stream stream, size_t bytes) {
    std::unique_lock lock(mutex_);
    // The oldest is the likeliest to need no wait.
    const auto find = [&] { return std::ranges::find(idle_.rbegin(), idle_.rend(), bytes, &Block::bytes); };
    auto block = find();
    for (; block != idle_.rend() && has_several_streams_ && block->release > settled_releases_;
         block = find())
        settle(lock);
    if (block == idle_.rend()) return nullptr;
    if (!has_several_streams_) {
        if (!last_reuse_) last_reuse_ = driver_.make_event();
        last_reuse_->record(stream);
        is_reuse_pending_ = true;
    }
    void* const data = live_.emplace(block->data, bytes).first->first;
    idle_.erase(std::prev(block.base()));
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

// The next new array frees the blocks that are too many.
void ArrayPool::release(void* data) {
    const std::lock_guard lock(mutex_);
    const size_t bytes = live_.at(data);
    idle_.push_front({data, bytes, ++releases_});
    live_.erase(data);
    live_bytes_ -= bytes;
    idle_bytes_ += bytes;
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
