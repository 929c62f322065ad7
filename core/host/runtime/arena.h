// Bump allocation of a call's workspace from one block of scratch.
#pragma once

#include "host/runtime/scratch.h"
#include "support/arrays.h"
#include "support/error.h"

namespace libpar::host {

// Hands out cache-line-aligned buffers. Without a block it only measures, so the code that lays out a
// workspace also gives its size, and a call has all its memory before it changes any data.
class Arena {
public:
    Arena() = default;
    explicit Arena(std::byte* block) : block_(block) {}

    // Returns null when measuring.
    template <class T = std::byte>
    T* take(size_t count) {
        // This is far more than any machine has, and far from overflow.
        constexpr size_t kMostBytes = size_t{1} << 60;
        if (count > kMostBytes / sizeof(T) || used_ > kMostBytes)
            fail(PAR_ERROR_MEMORY, "the scratch memory needed is too large");
        const size_t offset = used_;
        used_ += round_up(count * sizeof(T), kCacheLineBytes);
        return measuring() ? nullptr : reinterpret_cast<T*>(block_ + offset);
    }

    bool measuring() const { return block_ == nullptr; }
    size_t used() const { return used_; }

private:
    std::byte* block_ = nullptr;
    size_t used_ = 0;
};

// The bytes that Workspace(arena, arguments...) takes.
template <class Workspace, class... Arguments>
size_t measure(const Arguments&... arguments) {
    Arena arena;
    [[maybe_unused]] const Workspace measured(arena, arguments...);
    return arena.used();
}

// Calls body(arena) twice: to measure, when it must return once it has taken its buffers, and then to work.
template <class Body>
void run_in_scratch(ScratchPool& pool, const Body& body) {
    Arena measured;
    body(measured);
    Scratch scratch(pool, measured.used());
    Arena arena(scratch.data());
    body(arena);
}

// Builds Job(arena, arguments...) in scratch, and runs it.
template <class Job, class... Arguments>
void run_job(ScratchPool& pool, const Arguments&... arguments) {
    run_in_scratch(pool, [&](Arena& arena) {
        Job job(arena, arguments...);
        if (!arena.measuring()) job.run();
    });
}

// An equal workspace for each worker. That worker touches it first, which places it on its NUMA node.
class WorkerMemory {
public:
    WorkerMemory(Arena& arena, size_t workers, size_t bytes_each)
        : bytes_each_(bytes_each), block_(arena.take(workers * bytes_each)) {}

    Arena of(size_t worker) const { return Arena(block_ + worker * bytes_each_); }

private:
    size_t bytes_each_;
    std::byte* block_;
};

}  // namespace libpar::host
