// Work stealing for items whose order does not matter. Each worker starts on its own region, so repeated
// calls find the same memory in its cache or on its NUMA node. Then it steals from the other regions.
#pragma once

#include "host/runtime/arena.h"
#include "host/runtime/team.h"

namespace libpar::host {

class Regions {
public:
    Regions(Arena& arena, const Team& team, size_t items)
        : team_(team.limited_to(items)), items_(items), regions_(arena.take<Region>(team_.size())) {}

    uint32_t workers() const { return team_.size(); }

    // Calls work(for_each_item, worker) on each worker. for_each_item(body) calls body(item) for its items.
    template <class Work>
    void share(const Work& work) const {
        const size_t count = workers();
        if (count == 1) {
            return work(
                [&](const auto& body) {
                    for (size_t item = 0; item < items_; ++item) body(item);
                },
                0U);
        }
        for (size_t index = 0; index < count; ++index)
            new (regions_ + index) Region{items_ * index / count, items_ * (index + 1) / count};
        team_.share(count, [&](const WorkQueue& queue, uint32_t worker) {
            const auto for_each_item = [&](const auto& body) {
                for (size_t turn = worker; turn < worker + count; ++turn) {
                    Region& region = regions_[turn < count ? turn : turn - count];
                    while (region.next.load(std::memory_order_relaxed) < region.end && !queue.cancelled()) {
                        const size_t item = region.next.fetch_add(1, std::memory_order_relaxed);
                        if (item < region.end) body(item);
                    }
                }
            };
            work(for_each_item, worker);
        });
    }

private:
    struct alignas(kCacheLineBytes) Region {
        std::atomic<size_t> next;
        size_t end;
    };

    Team team_;
    size_t items_;
    Region* regions_;
};

}  // namespace libpar::host
