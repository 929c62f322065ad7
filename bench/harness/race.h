#pragma once

#include "contest.h"
#include "options.h"

namespace bench {

// One way to run libpar.
struct Setup {
    std::string backend;
    uint32_t threads;
    bool is_oversubscribed = false;

    std::string name() const;
};

// A contest at one size.
struct Race {
    const Options* options;
    const Entry* entry;
    size_t size;
    bool is_first_call;  // each run is the first of a new process
    std::vector<Setup> setups{};
    std::string kept_peer{};  // goes on however far behind it is in the heat
};

struct Timing {
    std::string name;
    Role role;
    double rate;           // million elements a second
    size_t heat_size = 0;  // set if it went out in the heat, and `rate` is from that

    bool is_peer() const { return role == Role::kParallelPeer || role == Role::kSerialPeer; }
};

struct Result {
    std::string work;
    size_t size;
    bool is_first_call;
    size_t rounds;
    std::vector<Timing> timings;

    // Of those that ran every round. Null if there is none.
    const Timing* fastest(const std::function<bool(const Timing&)>& counts) const;
};

Result hold(const Race& race);

// In the new process of a first call: the seconds that the named contender takes.
double time_first_call(const Race& race, const std::string& contender, uint64_t seed);

}  // namespace bench
