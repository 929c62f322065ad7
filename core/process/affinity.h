// Reads and restores a thread's CPU affinity mask, also on machines with more than a cpu_set_t's 1024 CPUs.
#pragma once

#include <sched.h>

#include <array>
#include <cstdint>

namespace libpar {

class Affinity {
public:
    Affinity() : known_(sched_getaffinity(0, sizeof sets_, sets_.data()) == 0) {}

    // Returns 0 if the mask could not be read.
    uint32_t cpu_count() const { return known_ ? CPU_COUNT_S(sizeof sets_, sets_.data()) : 0; }

    void restore() const {
        if (known_ && !CPU_EQUAL_S(sizeof sets_, sets_.data(), Affinity().sets_.data()))
            sched_setaffinity(0, sizeof sets_, sets_.data());
    }

private:
    std::array<cpu_set_t, 8> sets_{};
    bool known_;
};

// Restores this thread's affinity mask at the end of a scope.
class KeptAffinity {
public:
    KeptAffinity() = default;
    KeptAffinity(const KeptAffinity&) = delete;
    KeptAffinity& operator=(const KeptAffinity&) = delete;
    ~KeptAffinity() { before_.restore(); }

private:
    Affinity before_;
};

}  // namespace libpar
