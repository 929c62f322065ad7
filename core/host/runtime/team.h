// Runs a call's parallel loops on the backend's thread pool.
#pragma once

#include <algorithm>
#include <atomic>
#include <optional>

#include "host/runtime/host.h"
#include "host/runtime/span.h"
#include "support/arrays.h"

namespace libpar::host {

// A shared counter that hands out each item once, from 0 up. Only a running worker can take an item, so on
// any executor a worker may wait for an earlier item without deadlock.
class alignas(kCacheLineBytes) WorkQueue {
public:
    WorkQueue(size_t count, bool shared) : count_(count), shared_(shared) {}

    std::optional<size_t> take() {
        if (cancelled()) return std::nullopt;
        const size_t item =
            shared_ ? next_.fetch_add(1, std::memory_order_relaxed) : next_.load(std::memory_order_relaxed);
        if (!shared_) next_.store(item + 1, std::memory_order_relaxed);
        return item < count_ ? std::optional(item) : std::nullopt;
    }

    bool drained() const { return next_.load(std::memory_order_relaxed) >= count_; }
    bool cancelled() const { return cancelled_.load(std::memory_order_relaxed); }
    // Returns true to the first caller only.
    bool cancel() { return !cancelled_.exchange(true); }

private:
    std::atomic<size_t> next_ = 0;
    std::atomic<bool> cancelled_ = false;
    size_t count_;
    bool shared_;
};

// The workers of one call. Results never depend on how many there are.
class Team {
public:
    Team(const Host& host, size_t useful_workers)
        : host_(&host), size_(static_cast<uint32_t>(std::clamp<size_t>(useful_workers, 1, host.threads))) {}

    uint32_t size() const { return size_; }
    Team limited_to(size_t workers) const { return {*host_, std::min<size_t>(workers, size_)}; }

    // Calls work(queue, worker) on each worker, which takes items until there are none. The first
    // exception cancels the queue, and is thrown again here.
    template <class Work>
    void share(size_t items, const Work& work) const {
        const auto workers = static_cast<uint32_t>(std::min<size_t>(size_, items));
        WorkQueue queue(items, workers > 1);
        if (workers <= 1) return work(queue, 0U);
        run_in_parallel(workers, queue, &work, [](const void* erased, WorkQueue& shared, uint32_t worker) {
            (*static_cast<const Work*>(erased))(shared, worker);
        });
    }

    // Calls body(item, worker) for each item.
    template <class Body>
    void for_each(size_t items, const Body& body) const {
        share(items, [&](WorkQueue& queue, uint32_t worker) {
            while (const auto item = queue.take()) body(*item, worker);
        });
    }

    // Calls body(span, worker) for each piece.
    template <class Body>
    void for_each_piece(size_t size, size_t length, const Body& body) const {
        for_each(divide_up(size, length),
                 [&](size_t item, uint32_t worker) { body(piece(size, length, item), worker); });
    }

    // Whether holds(span, worker) is true of every piece. The workers stop at the first that fails.
    template <class Holds>
    bool all_pieces(size_t size, size_t length, const Holds& holds) const {
        std::atomic<bool> all_hold = true;
        share(divide_up(size, length), [&](WorkQueue& queue, uint32_t worker) {
            while (const auto item = queue.take()) {
                if (!holds(piece(size, length, *item), worker) && queue.cancel()) all_hold = false;
            }
        });
        return all_hold;
    }

private:
    using ErasedWork = void (*)(const void* work, WorkQueue& queue, uint32_t worker);

    void run_in_parallel(uint32_t workers, WorkQueue& queue, const void* work, ErasedWork call) const;

    const Host* host_;
    uint32_t size_;
};

// An atomic minimum or maximum, as `is_better` is std::less or std::greater.
template <class T, class Compare>
void improve(std::atomic<T>& best, T candidate, Compare is_better) {
    for (T known = best; is_better(candidate, known) && !best.compare_exchange_weak(known, candidate);) {
    }
}

// Sizes a team for a memory-bound pass.
inline Team team_for_traffic(const Host& host, size_t elements, size_t bytes_each) {
    size_t bytes = 0;
    return {host, __builtin_mul_overflow(elements, bytes_each, &bytes) ? SIZE_MAX : bytes / kBytesPerThread};
}

}  // namespace libpar::host
