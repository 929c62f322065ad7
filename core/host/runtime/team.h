// Runs a call's parallel loops on the backend's thread pool.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <optional>
#include <span>

#include "host/runtime/host.h"
#include "host/runtime/span.h"
#include "support/arrays.h"

namespace libpar::host {

// The items of one parallel loop, in regions that each have their own counter. Moving a cache line between
// two cores takes up to a quarter of a microsecond, so a worker writes only its region's until it steals.
class Regions {
public:
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): only the regions in use are set
    Regions(size_t items, uint32_t workers, bool is_in_order)
        : workers_(workers), count_(is_in_order ? 1 : std::min(workers, kMostRegions)) {
        const size_t least = count_ != 1 ? items / count_ : items;
        // The last item is often short, so the last regions have the items that are left over.
        for (size_t index = 0, first = 0; index < std::min(workers, kMostRegions); ++index) {
            const size_t length = least + (count_ - index <= items - least * count_ ? 1 : 0);
            regions_[index] = {first, first + length, {}};
            first += length;
        }
    }

    // Returns false if this worker has started before.
    bool start(uint32_t worker) {
        const uint32_t turn = worker / kMostRegions;
        const uint64_t bit = uint64_t{1} << turn % 64;
        return (std::atomic_ref(regions_[worker % kMostRegions].started[turn / 64]).fetch_or(bit) & bit) == 0;
    }

    // This is for when no worker is running.
    bool have_all_started() const {
        size_t started = 0;
        for (const Region& region : std::span(regions_).first(std::min(workers_, kMostRegions))) {
            for (const uint64_t bits : region.started) started += std::popcount(bits);
        }
        return started == workers_;
    }

    uint32_t workers() const { return workers_; }
    size_t count() const { return count_; }

    bool has_more(size_t index) {
        return next_of(index).load(std::memory_order_relaxed) < regions_[index].end;
    }

    std::optional<size_t> take(size_t index) {
        const size_t item =
            workers_ > 1 ? next_of(index).fetch_add(1, std::memory_order_relaxed) : regions_[index].next++;
        return item < regions_[index].end ? std::optional(item) : std::nullopt;
    }

    bool cancelled() const { return cancelled_.load(std::memory_order_relaxed); }
    // Returns true to the first caller only.
    bool cancel() { return !cancelled_.exchange(true); }

private:
    // More workers than this share regions.
    static constexpr uint32_t kMostRegions = 32;

    struct alignas(kCacheLineBytes) Region {
        size_t next;
        size_t end;
        std::array<uint64_t, kMostThreads / kMostRegions / 64> started;  // a bit for each of its workers
    };

    std::atomic_ref<size_t> next_of(size_t index) { return std::atomic_ref(regions_[index].next); }

    uint32_t workers_;
    uint32_t count_;
    std::atomic<bool> cancelled_ = false;
    std::array<Region, kMostRegions> regions_;
};

// One worker's way to the items, of which each is handed out once. It starts in its own region, so repeated
// calls find the same memory in its cache or on its NUMA node. Then it steals from the others.
class WorkQueue {
public:
    WorkQueue(Regions& regions, uint32_t worker)
        : regions_(regions),
          current_(worker < regions.count() ? worker : worker % regions.count()),
          left_(regions.count()) {}

    bool has_more() {
        for (; left_ != 0 && !regions_.has_more(current_); --left_)
            current_ = current_ + 1 != regions_.count() ? current_ + 1 : 0;
        return left_ != 0 && !cancelled();
    }

    std::optional<size_t> take() {
        while (has_more()) {
            if (const auto item = regions_.take(current_)) return item;
        }
        return std::nullopt;
    }

    bool cancelled() const { return regions_.cancelled(); }
    bool cancel() { return regions_.cancel(); }

private:
    Regions& regions_;
    size_t current_;
    size_t left_;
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
        if (workers == 1) {
            Regions all(items, 1, true);
            WorkQueue queue(all, 0);
            return work(queue, 0U);
        }
        run_in_parallel(workers, items, &work, [](const void* erased, WorkQueue& queue, uint32_t worker) {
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

    void run_in_parallel(uint32_t workers, size_t items, const void* work, ErasedWork call) const;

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
