#pragma once

#include "host/runtime/arena.h"
#include "host/runtime/team.h"

namespace libpar::host {

// Passes a scan's carry from chunk to chunk by decoupled look-back. Each chunk publishes its total before it
// waits for anything, so a thread that is descheduled holds the others up only while it is summing.
class CarryChain {
public:
    CarryChain(Arena& arena, size_t chunks, size_t element_size);

    // Gives the place where chunk `index` puts the total of its own elements before it calls `pass_on`.
    std::byte* total(size_t index) const { return totals_ + index * element_size_; }

    // Publishes chunk `index`'s total and, once it has its carry, its prefix. The first chunk brings its
    // `carry`, which may be null; the others get theirs. It returns false if the call was cancelled.
    template <class Combiner>
    bool pass_on(size_t index, Combiner& combiner, const WorkQueue& queue, std::byte* carry) const {
        if (index != 0) {
            publish_total(index);
            if (!look_back(index, combiner, queue, carry)) return false;
        }
        if (index + 1 == chunks_) return true;
        if (carry != nullptr) {
            combiner.combine(carry, total(index), prefix(index));
        } else {
            std::memcpy(prefix(index), total(index), element_size_);
        }
        state(index).store(State::kHasPrefix, std::memory_order_release);
        return true;
    }

    // These are for the tree order, in which chunks pass on nothing but their totals.
    void publish_total(size_t index) const {
        state(index).store(State::kHasTotal, std::memory_order_release);
    }
    bool wait_for_total(size_t index, const WorkQueue& queue) const {
        return wait_for(index, queue) != State::kPending;
    }

private:
    enum class State : uint8_t { kPending, kHasTotal, kHasPrefix };

    template <class Combiner>
    bool look_back(size_t index, Combiner& combiner, const WorkQueue& queue, std::byte* carry) const {
        size_t known = index;
        State found = State::kHasTotal;
        while (found == State::kHasTotal) found = wait_for(--known, queue);
        if (found == State::kPending) return false;
        std::memcpy(carry, prefix(known), element_size_);
        while (++known < index) combiner.combine(carry, total(known), carry);
        return true;
    }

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
