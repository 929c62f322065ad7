#pragma once

#include <sched.h>

#include <array>
#include <cstdint>

namespace libpar {

// The CPUs that this thread may run on, on machines with more than a cpu_set_t's 1024 too.
class Affinity {
public:
    Affinity() : known_(sched_getaffinity(0, sizeof sets_, sets_.data()) == 0) {}

    // 0 if the system does not say.
    uint32_t cpu_count() const { return known_ ? CPU_COUNT_S(sizeof sets_, sets_.data()) : 0; }

    void restore() const {
        if (known_ && !CPU_EQUAL_S(sizeof sets_, sets_.data(), Affinity().sets_.data()))
            sched_setaffinity(0, sizeof sets_, sets_.data());
    }

private:
    std::array<cpu_set_t, 8> sets_{};
    bool known_;
};

// Undoes what happens to this thread's affinity while it lives.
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
