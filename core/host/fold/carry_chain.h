#pragma once

#include "host/fold/combiner.h"

namespace libpar::host {

// Passes a scan's carry from chunk to chunk. Each chunk publishes its total before it waits for
// anything, so a later chunk looks back over totals, and a thread that is descheduled holds the others
// up only while it is summing.
class CarryChain {
public:
    CarryChain(Arena& arena, size_t chunks, size_t element_size);

    // Where chunk `index` puts the total of its own elements before it calls `pass_on`.
    std::byte* total(size_t index) const { return totals_ + index * element_size_; }

    // Publishes chunk `index`'s total and, once it has its carry, its prefix. The first chunk brings its
    // `carry`, which may be null; the others get theirs. False if the call was cancelled.
    bool pass_on(size_t index, Combiner& combiner, const WorkQueue& queue, std::byte* carry) const;

    // For the tree order, in which chunks pass on nothing but their totals. False as above.
    void publish_total(size_t index) const {
        state(index).store(State::kHasTotal, std::memory_order_release);
    }
    bool wait_for_total(size_t index, const WorkQueue& queue) const {
        return wait_for(index, queue) != State::kPending;
    }

private:
    enum class State : uint8_t { kPending, kHasTotal, kHasPrefix };

    bool look_back(size_t index, Combiner& combiner, const WorkQueue& queue, std::byte* carry) const;
    State wait_for(size_t index, const WorkQueue& queue) const;
    std::atomic_ref<State> state(size_t index) const { return std::atomic_ref(states_[index]); }
    std::byte* prefix(size_t index) const { return prefixes_ + index * element_size_; }

    size_t chunks_;
    size_t element_size_;
    State* states_;
    std::byte* totals_;
    std::byte* prefixes_;
};

}  // namespace libpar::host
