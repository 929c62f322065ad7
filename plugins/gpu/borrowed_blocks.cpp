#include "gpu/borrowed_blocks.h"

#include <utility>

namespace gpu {
namespace {

// The kernels' widest accesses need this.
constexpr uintptr_t kAllocatorAlignment = 16;

// PyTorch's and RMM's allocators throw when they are out of memory.
void* ask_allocator(const par_allocator& allocator, const par_queue& queue, size_t bytes) {
    std::string outcome = "gave NULL";
    try {
        void* const data = allocator.allocate(allocator.user, bytes, queue.device, queue.stream);
        if (data != nullptr && reinterpret_cast<uintptr_t>(data) % kAllocatorAlignment == 0) return data;
        if (data != nullptr) {
            allocator.release(allocator.user, data, bytes, queue.device, queue.stream);
            outcome = "gave an address that is not a multiple of 16";
        }
    } catch (const std::exception& exception) {
        outcome = std::string("threw \"") + exception.what() + '"';
    }
    throw Failure(PAR_ERROR_MEMORY,
                  "options.allocator " + outcome + " for " + std::to_string(bytes) + " bytes");
}

}  // namespace

// An allocator that knows nothing of graphs would hand a block out again while the graph still uses it.
void* BorrowedBlocks::acquire(const par_queue& queue, size_t bytes) {
    const bool has_allocator = PAR_HAS(par_queue, &queue, allocator) && queue.allocator != nullptr;
    if (!has_allocator && !is_captured(queue)) return nullptr;
    if (!is_captured(queue)) release_postponed(queue);
    const Block block{bytes, is_captured(queue) ? std::nullopt : std::optional(*queue.allocator)};
    void* const data = block.allocator ? ask_allocator(*block.allocator, queue, bytes)
                                       : runtime_->allocate_in_graph(queue.stream, bytes);
    try {
        const std::lock_guard lock(mutex_);
        blocks_.emplace(data, block);
    } catch (const std::bad_alloc&) {
        give_back(queue, data, block);
        throw;
    }
    return data;
}

bool BorrowedBlocks::holds(const void* data) {
    const std::lock_guard lock(mutex_);
    return blocks_.contains(data);
}

void BorrowedBlocks::release_postponed(const par_queue& queue) {
    std::unique_lock lock(mutex_);
    const std::vector<void*> postponed = std::exchange(postponed_, {});
    lock.unlock();
    for (void* data : postponed) release(queue, data, Users::kAnyStream);
}

void BorrowedBlocks::release(const par_queue& queue, void* data, Users users) {
    std::unique_lock lock(mutex_);
    if (blocks_.at(data).allocator && runtime_->is_capturing(queue.stream)) return postponed_.push_back(data);
    const auto entry = blocks_.extract(data);
    lock.unlock();
    const Block& block = entry.mapped();
    const bool is_ordered = !block.allocator || (block.allocator->flags & PAR_ALLOCATOR_STREAM_ORDERED) != 0;
    try {
        if (users == Users::kAnyStream) driver_.wait_for_all();
        if (users == Users::kOwnStream && !is_ordered) driver_.wait(queue.stream);
    } catch (const Failure&) {
        give_back(queue, data, block);
        throw;
    }
    give_back(queue, data, block);
}

void BorrowedBlocks::give_back(const par_queue& queue, void* data, const Block& block) const {
    if (!block.allocator) return runtime_->release_in_graph(queue.stream, data);
    block.allocator->release(block.allocator->user, data, block.bytes, queue.device, queue.stream);
}

}  // namespace gpu
