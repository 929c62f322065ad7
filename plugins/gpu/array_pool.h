// The memory of par_alloc. Freed arrays are kept for reuse, since a driver's allocator is slow and waits for
// the whole device.
#pragma once

#include <list>
#include <mutex>
#include <optional>
#include <unordered_map>

#include "gpu/driver.h"

namespace gpu {

// An array may be used on any stream. While a device has seen only one, that orders a block's users, and
// nothing waits. With several, the reuse of a block waits for the device. A release touches no stream.
class ArrayPool {
public:
    explicit ArrayPool(Driver& driver) : driver_(driver) {}

    // This is called before any work is queued on the stream.
    void note_stream(Stream stream);
    // This is called instead for work that is captured, since a graph may be launched on any stream.
    void note_graph();
    bool is_only_stream(Stream stream);

    // Gives null if no idle block has exactly that size. Sizes are exact so that memory checkers see an
    // overrun.
    void* reuse(Stream stream, size_t bytes);
    void adopt(void* data, size_t bytes);
    void release(void* data);

    // Returns whether there was an idle block.
    bool trim() { return free_idle_beyond(0, 0); }

private:
    struct Block {
        void* data;
        size_t bytes;
        uint64_t release;  // This is the value of releases_ that it made.
    };

    // Waits for all the work on the blocks that have been released so far.
    void settle(std::unique_lock<std::mutex>& lock);
    bool free_idle_beyond(size_t kept_blocks, size_t kept_bytes);

    Driver& driver_;
    std::mutex mutex_;
    std::unordered_map<void*, size_t> live_;
    std::list<Block> idle_;  // most recently released first
    size_t live_bytes_ = 0;
    size_t idle_bytes_ = 0;
    size_t peak_bytes_ = 0;

    std::optional<uint64_t> only_stream_;
    bool has_several_streams_ = false;
    uint64_t releases_ = 0;
    uint64_t settled_releases_ = 0;
    // A second stream waits for this, which follows the earlier users of all that was reused without a wait.
    std::unique_ptr<Event> last_reuse_;
    bool is_reuse_pending_ = false;
};

}  // namespace gpu
