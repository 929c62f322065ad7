#include "scheduler.h"

#include <algorithm>
#include <numeric>
#include <thread>

namespace emulation {
namespace {

// A switch costs microseconds, and a kernel may have an atomic for each element.
constexpr unsigned kBarriersPerSwitch = 2;
constexpr unsigned kAtomicsPerSwitch = 16;
// A back-off may sleep dozens of times between two polls, and that is no hang.
constexpr unsigned kIdleRoundsOfHang = 512;

}  // namespace

Scheduler::Scheduler(const Schedule& schedule, unsigned groups)
    : random_(schedule.seed),
      groups_(groups),
      slots_(std::clamp(schedule.resident_groups, 1U, groups)),
      live_slots_(slots_.size()) {
    std::iota(live_slots_.begin(), live_slots_.end(), 0U);
    if (!schedule.shuffles_groups) return;
    shuffled_groups_.resize(groups);
    std::iota(shuffled_groups_.begin(), shuffled_groups_.end(), 0U);
    std::shuffle(shuffled_groups_.begin(), shuffled_groups_.end(), random_);
}

void Scheduler::run(const RunGroup& run_group) {
    std::vector<std::jthread> threads;
    for (unsigned slot = 1; slot < slots(); ++slot)
        threads.emplace_back([&, slot] { serve(slot, run_group); });
    serve(0, run_group);
}

void Scheduler::at_barrier() { switch_with_odds(kBarriersPerSwitch); }

void Scheduler::at_atomic() { switch_with_odds(kAtomicsPerSwitch); }

void Scheduler::at_sleep() {
    slots_[running_slot_].has_slept = true;
    if (std::ranges::all_of(live_slots_, [&](unsigned slot) { return slots_[slot].has_slept; })) {
        for (Slot& slot : slots_) slot.has_slept = false;
        has_hung_ = ++idle_rounds_ == kIdleRoundsOfHang;
    }
    if (!has_hung_) switch_with_odds(1);
}

void Scheduler::serve(unsigned slot, const RunGroup& run_group) {
    wait_for_turn(slot);
    while (started_groups_ < groups_ && !has_hung_) {
        const unsigned position = started_groups_++;
        run_group(slot, shuffled_groups_.empty() ? position : shuffled_groups_[position]);
    }
    std::erase(live_slots_, slot);
    if (!live_slots_.empty()) give_turn_to(live_slots_[random_() % live_slots_.size()]);
}

void Scheduler::switch_with_odds(unsigned one_in) {
    if (live_slots_.size() == 1 || random_() % one_in != 0) return;
    const unsigned own = running_slot_;
    // The last slot is never drawn, so it can stand in for the group's own.
    const unsigned drawn = live_slots_[random_() % (live_slots_.size() - 1)];
    give_turn_to(drawn != own ? drawn : live_slots_.back());
    wait_for_turn(own);
}

void Scheduler::give_turn_to(unsigned slot) {
    {
        const std::lock_guard lock(mutex_);
        running_slot_ = slot;
    }
    slots_[slot].turn.notify_one();
}

void Scheduler::wait_for_turn(unsigned slot) {
    std::unique_lock lock(mutex_);
    slots_[slot].turn.wait(lock, [&] { return running_slot_ == slot; });
}

}  // namespace emulation
