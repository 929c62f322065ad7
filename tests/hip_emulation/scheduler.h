// Decides which of a launch's work-groups are resident and which one runs, and detects hangs.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <random>
#include <vector>

namespace emulation {

struct Schedule {
    unsigned resident_groups;
    uint64_t seed;
    bool shuffles_groups;
};

// A resident group occupies a slot. Each slot is a thread of the host, which gives the group __shared__
// memory of its own. Only one of them runs at a time, so the seed alone decides the interleaving.
class Scheduler {
public:
    using RunGroup = std::function<void(unsigned slot, unsigned group)>;

    Scheduler(const Schedule& schedule, unsigned groups);

    unsigned slots() const { return static_cast<unsigned>(slots_.size()); }
    void run(const RunGroup& run_group);

    // The running group calls these, and others may run before they return.
    void at_barrier();
    void at_atomic();
    void at_sleep();

    void note_progress() { idle_rounds_ = 0; }
    // From then on, each group must return as soon as it runs.
    bool has_hung() const { return has_hung_; }

private:
    struct Slot {
        std::condition_variable turn;
        bool has_slept = false;  // in this round
    };

    void serve(unsigned slot, const RunGroup& run_group);
    void switch_with_odds(unsigned one_in);
    void give_turn_to(unsigned slot);
    void wait_for_turn(unsigned slot);

    std::mt19937_64 random_;
    unsigned groups_;
    unsigned started_groups_ = 0;
    std::vector<unsigned> shuffled_groups_;  // It is empty if they start in order.
    std::vector<Slot> slots_;
    std::vector<unsigned> live_slots_;
    std::mutex mutex_;
    unsigned running_slot_ = 0;
    // A round ends when every resident group has slept, so a group that computes holds the count still.
    unsigned idle_rounds_ = 0;
    bool has_hung_ = false;
};

}  // namespace emulation
