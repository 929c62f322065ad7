#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <thread>
#include <vector>

namespace bench {

struct Options {
    std::vector<double> sizes;
    uint32_t threads = std::thread::hardware_concurrency();
    size_t rounds = 7;
    std::vector<std::string> backends;
    std::vector<std::string> only;
    std::string peers;  // part of the names of those to run
    bool is_first_call = false;
    bool keeps_slow_peers = false;
    // A host runtime spins for a while after its work, which would slow the next contender.
    bool pauses_between_turns = true;
    // Work that fails is reported, and fails the benchmark only at its end.
    bool goes_on_after_failure = false;
    // Sets the most threads of the runtimes that libpar shares with its peers.
    std::function<void(uint32_t)> limit_threads = [](uint32_t) {};
};

}  // namespace bench
