// Runs a call's parallel loops on the backend's thread pool.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <optional>

#include "host/runtime/host.h"
#include "host/runtime/span.h"
#include "support/arrays.h"

namespace libpar::host {

// The items of one parallel loop, in regions that each have their own counter.
class Regions {
public:
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): only the regions in use are set
    Regions(size_t items, size_t count) : count_(std::min(count, kMostRegions)) {
        for (size_t index = 0; index < count_; ++index)
            regions_[index] = {index != 0 ? regions_[index - 1].end : 0,
                               index + 1 != count_
                                   ? items / count_ * (index + 1) + items % count_ * (index + 1) / count_
                                   : items};
    }

    size_t count() const { return count_; }

    bool has_more(size_t index) {
        return next_of(index).load(std::memory_order_relaxed) < regions_[index].end;
    }

    std::optional<size_t> take(size_t index, bool is_shared) {
        const size_t item =
            is_shared ? next_of(index).fetch_add(1, std::memory_order_relaxed) : regions_[index].next++;
        return item < regions_[index].end ? std::optional(item) : std::nullopt;
    }

    bool cancelled() const { return cancelled_.load(std::memory_order_relaxed); }
    // Returns true to the first caller only.
    bool cancel() { return !cancelled_.exchange(true); }

private:
    // More workers than this share regions.
    static constexpr size_t kMostRegions = 32;

    struct alignas(kCacheLineBytes) Region {
        size_t next;
        size_t end;
    };

    std::atomic_ref<size_t> next_of(size_t index) { return std::atomic_ref(regions_[index].next); }

    std::array<Region, kMostRegions> regions_;
    size_t count_;
    std::atomic<bool> cancelled_ = false;
};

// One worker's way to the items, of which each is handed out once. It starts in its own region, so repeated
// calls find the same memory in its cache or on its NUMA node. Then it steals from the others.
class WorkQueue {
public:
    WorkQueue(Regions& regions, uint32_t worker, uint32_t workers)
        : regions_(regions),
          current_(worker * regions.count() / workers),
          left_(regions.count()),
          is_shared_(workers > 1) {}

    bool has_more() {
        for (; left_ != 0 && !regions_.has_more(current_); --left_)
            current_ = current_ + 1 != regions_.count() ? current_ + 1 : 0;
        return left_ != 0 && !cancelled();
    }

    std::optional<size_t> take() {
        while (has_more()) {
            if (const auto item = regions_.take(current_, is_shared_)) return item;
        }
        return std::nullopt;
    }

    bool cancelled() const { return regions_.cancelled(); }
    bool cancel() { return regions_.cancel(); }

private:
    Regions& regions_;
    size_t current_;
    size_t left_;
    bool is_shared_;
};

// The workers of one call. Results never depend on how many there are.
class Team {
public:
    Team(const Host& host, size_t useful_workers)
        : host_(&host), size_(static_cast<uint32_t>(std::clamp<size_t>(useful_workers, 1, host.threads))) {}

    uint32_t size() const { return size_; }
    Team limited_to(size_t workers) const {
        Team fewer = *this;
        fewer.size_ = static_cast<uint32_t>(std::clamp<size_t>(workers, 1, size_));
        return fewer;
    }

    // This team hands out the items from 0 up. Only a running worker can take an item, so on any executor a
    // worker may wait for an earlier item without deadlock.
    Team in_order() const {
        Team ordered = *this;
        ordered.is_in_order_ = true;
        return ordered;
    }

    // Calls work(queue, worker) on each worker, which takes items until there are none. The first
    // exception cancels the queue, and is thrown again here.
    template <class Work>
    void share(size_t items, const Work& work) const {
        const uint32_t workers = limited_to(items).size();
        Regions regions(items, is_in_order_ ? 1 : workers);
        if (workers == 1) {
            WorkQueue queue(regions, 0, 1);
            return work(queue, 0U);
        }
        run_in_parallel(workers, regions, &work, [](const void* erased, WorkQueue& queue, uint32_t worker) {
            (*static_cast<const Work*>(erased))(queue, worker);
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

    void run_in_parallel(uint32_t workers, Regions& regions, const void* work, ErasedWork call) const;

    const Host* host_;
    uint32_t size_;
    bool is_in_order_ = false;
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
