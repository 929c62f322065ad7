// Device memory that is not from libpar's pools: that of the program's allocator, or of a graph.
#pragma once

#include <mutex>
#include <unordered_map>

#include "gpu/driver.h"

namespace gpu {

// Which queued work may still be using a block that is released.
enum class Users : uint8_t { kNone, kOwnStream, kAnyStream };

class BorrowedBlocks {
public:
    // `runtime` is null if no queue has an allocator or is captured.
    BorrowedBlocks(Driver& driver, const SharedRuntime* runtime) : driver_(driver), runtime_(runtime) {}

    // Gives null if the queue's memory is to come from a pool.
    void* acquire(const par_queue& queue, size_t bytes);
    bool holds(const void* data);
    // The block is given back even if waiting for its users throws. During a capture, an allocator's block is
    // kept until a later call on the device.
    void release(const par_queue& queue, void* data, Users users);
    void release_postponed(const par_queue& queue);

private:
    struct Block {
        size_t bytes;
        std::optional<par_allocator> allocator;  // A graph's block has none.
    };

    void give_back(const par_queue& queue, void* data, const Block& block) const;

    Driver& driver_;
    const SharedRuntime* runtime_;
    std::mutex mutex_;
    std::unordered_map<const void*, Block> blocks_;
    std::vector<void*> postponed_;
};

}  // namespace gpu
