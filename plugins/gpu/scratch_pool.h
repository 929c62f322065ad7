#pragma once

#include <list>
#include <mutex>

#include "gpu/driver.h"

namespace gpu {

// A device's memory for the length of a call. A block can be given back while queued work still uses
// it: its next user is ordered after that work.
class ScratchPool {
public:
    explicit ScratchPool(Driver& driver) : driver_(driver) {}

    void* take(Stream stream, size_t bytes);
    void give_back(Stream stream, void* data) noexcept;

    bool has_lent(const void* data);

    // Memory that is not the pool's. Idle blocks make way for it if the device is full.
    void* allocate_unpooled(size_t bytes);
    void trim() { free_idle_beyond(0); }

private:
    struct Block {
        void* data;
        size_t bytes;
        std::unique_ptr<Event> last_use;
        Stream last_stream;
    };

    void* reuse(Stream stream, size_t bytes);
    size_t idle_allowance(size_t new_bytes);
    void free_idle_beyond(size_t kept_bytes);

    Driver& driver_;
    std::mutex mutex_;
    std::list<Block> idle_;  // the last one given back is first
    std::list<Block> taken_;
    size_t most_taken_bytes_ = 0;
};

class Scratch {
public:
    Scratch(ScratchPool& pool, Stream stream, size_t bytes)
        : pool_(pool), stream_(stream), data_(bytes != 0 ? pool.take(stream, bytes) : nullptr) {}
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch() {
        if (data_ != nullptr) pool_.give_back(stream_, data_);
    }

    char* data() const { return static_cast<char*>(data_); }

private:
    ScratchPool& pool_;
    Stream stream_;
    void* data_;
};

// Places several buffers in one block. Over a null block, it only measures.
class Layout {
public:
    explicit Layout(void* block) : block_(static_cast<char*>(block)) {}

    void* place(size_t bytes) {
        // What the vendors' own allocations have, and their algorithms count on.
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
