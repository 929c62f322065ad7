#include "host/fold/carry_chain.h"

#include <thread>

namespace libpar::host {
namespace {

void pause() {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    asm volatile("yield");
#endif
}

}  // namespace

CarryChain::CarryChain(Arena& arena, size_t chunks, size_t element_size)
    : chunks_(chunks),
      element_size_(element_size),
      states_(arena.take<State>(chunks)),
      totals_(arena.take(chunks * element_size)),
      prefixes_(arena.take(chunks * element_size)) {
    if (!arena.measuring()) std::fill_n(states_, chunks, State::kPending);
}

bool CarryChain::pass_on(size_t index, Combiner& combiner, const WorkQueue& queue, std::byte* carry) const {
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

bool CarryChain::look_back(size_t index, Combiner& combiner, const WorkQueue& queue, std::byte* carry) const {
    size_t known = index;
    State found = State::kHasTotal;
    while (found == State::kHasTotal) found = wait_for(--known, queue);
    if (found == State::kPending) return false;

    // Left to right from the known prefix, so that a float's bits do not depend on which one that was.
    std::memcpy(carry, prefix(known), element_size_);
    while (++known < index) combiner.combine(carry, total(known), carry);
    return true;
}

CarryChain::State CarryChain::wait_for(size_t index, const WorkQueue& queue) const {
    for (size_t spins = 0;; ++spins) {
        const State found = state(index).load(std::memory_order_acquire);
        if (found != State::kPending || queue.cancelled()) return found;
        if (spins < kSpinsBeforeYield) {
            pause();
        } else {
            std::this_thread::yield();
        }
    }
}

}  // namespace libpar::host
