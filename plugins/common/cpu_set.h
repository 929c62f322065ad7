// Affinity masks of threads.
#pragma once

#include <sched.h>

#include <array>
#include <cstdint>

namespace plugins {

// An affinity mask, also for machines with more than a cpu_set_t's 1024 CPUs. Thread 0 is the calling one.
class CpuSet {
public:
    static CpuSet of_thread(pid_t thread) {
        CpuSet set;
        sched_getaffinity(thread, sizeof set.bits_, set.bits_.data());
        return set;
    }

    void apply_to(pid_t thread) const { sched_setaffinity(thread, sizeof bits_, bits_.data()); }
    void add(int cpu) { CPU_SET_S(cpu, sizeof bits_, bits_.data()); }
    void remove(int cpu) { CPU_CLR_S(cpu, sizeof bits_, bits_.data()); }
    uint32_t count() const { return CPU_COUNT_S(sizeof bits_, bits_.data()); }
    bool operator==(const CpuSet& other) const {
        return CPU_EQUAL_S(sizeof bits_, bits_.data(), other.bits_.data());
    }

private:
    std::array<cpu_set_t, 8> bits_{};
};

// The scheduler may wake a worker on its caller's CPU, and takes milliseconds to part them. So a worker that
// finds itself there moves at once, if it has a CPU for each of the `threads`. Returns false if it has no
// other.
inline bool avoid_cpu(int callers_cpu, uint32_t threads) {
    if (sched_getcpu() != callers_cpu) return true;
    const CpuSet allowed = CpuSet::of_thread(0);
    if (allowed.count() < threads) return allowed.count() > 1;
    CpuSet others = allowed;
    others.remove(callers_cpu);
    others.apply_to(0);
    allowed.apply_to(0);
    return true;
}

}  // namespace plugins
