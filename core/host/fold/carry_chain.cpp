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
