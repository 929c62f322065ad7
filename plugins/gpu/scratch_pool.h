// Temporary device memory: a pool, an RAII handle to one block, and the layout of buffers in a block.
#pragma once

#include <list>
#include <mutex>

#include "gpu/array_pool.h"
#include "gpu/borrowed_blocks.h"

namespace gpu {

// A stream-ordered memory pool. A block can be released while queued work still uses it, because an event
// orders its next user after that work. A queue with memory of its own bypasses it.
class ScratchPool {
public:
    ScratchPool(Driver& driver, ArrayPool& arrays, BorrowedBlocks& borrowed)
        : driver_(driver), arrays_(arrays), borrowed_(borrowed) {}

    void* acquire(const par_queue& queue, size_t bytes);
    // A block that is idle has no work queued on it, and so needs no event.
    void release(const par_queue& queue, void* data, bool is_idle = false) noexcept;

    bool is_in_use(const void* data);

    // Allocates outside the pool. If the device is full, it frees the idle blocks of both pools and tries
    // again.
    void* allocate_unpooled(size_t bytes);
    // Returns whether there was anything to free.
    bool trim();

private:
    struct Block {
        void* data;
        size_t bytes;
        std::unique_ptr<Event> last_use;
        Stream last_stream;
        bool is_idle = false;
    };

    void* reuse(Stream stream, size_t bytes);
    size_t idle_allowance(size_t new_bytes);
    void free_idle_beyond(size_t kept_bytes);

    Driver& driver_;
    ArrayPool& arrays_;
    BorrowedBlocks& borrowed_;
    std::mutex mutex_;
    std::list<Block> idle_;  // most recently released first
    std::list<Block> in_use_;
    size_t peak_bytes_ = 0;
};

class Scratch {
public:
    Scratch(ScratchPool& pool, const par_queue& queue, size_t bytes)
        : pool_(pool), queue_(queue), data_(bytes != 0 ? pool.acquire(queue, bytes) : nullptr) {}
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch() {
        if (data_ != nullptr) pool_.release(queue_, data_, is_idle_);
    }

    char* data() const { return static_cast<char*>(data_); }
    // The stream has been waited for since the block's last use.
    void mark_idle() { is_idle_ = true; }
    void mark_busy() { is_idle_ = false; }

private:
    ScratchPool& pool_;
    const par_queue& queue_;
    void* data_;
    bool is_idle_ = false;
};

// A bump allocator within one block. With a null block, it only measures the size needed.
class Layout {
public:
    explicit Layout(void* block) : block_(static_cast<char*>(block)) {}

    void* place(size_t bytes) {
        // CUB and rocPRIM rely on the alignment that cudaMalloc and hipMalloc give.
        constexpr size_t kAlignment = 256;
        char* start = block_ != nullptr && bytes != 0 ? block_ + bytes_ : nullptr;
        bytes_ += (bytes + kAlignment - 1) / kAlignment * kAlignment;
        return start;
    }

    size_t bytes() const { return bytes_; }

private:
    char* block_;
    size_t bytes_ = 0;
};

}  // namespace gpu
