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
// nothing waits. With several, a release waits for the device.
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
    void* reuse(size_t bytes);
    void adopt(void* data, size_t bytes);
    void release(Stream stream, void* data);

    // Returns whether there was an idle block.
    bool trim() { return free_idle_beyond(0, 0); }

private:
    struct Block {
        void* data;
        size_t bytes;
    };

    // Makes all later work come after what is queued on a block that is being released.
    void order_after_users(Stream stream);
    bool free_idle_beyond(size_t kept_blocks, size_t kept_bytes);

    Driver& driver_;
    std::mutex mutex_;
    std::unordered_map<void*, size_t> live_;
    std::list<Block> idle_;  // most recently released first
    size_t live_bytes_ = 0;
    size_t idle_bytes_ = 0;
    size_t peak_bytes_ = 0;

    std::mutex stream_mutex_;
    std::optional<Stream> only_stream_;
    bool has_several_streams_ = false;
    // It follows all the work on blocks that were released without a wait.
    std::unique_ptr<Event> last_release_;
    bool is_release_pending_ = false;
};

}  // namespace gpu
