#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "par/par.h"

namespace bench {

struct Contender {
    std::string name;
    std::function<void()> run;
};

// One piece of work, and everyone who does it. Only `run` is timed.
struct Contest {
    std::function<void(uint64_t seed)> make_input;  // once a round
    std::function<void()> reset;                    // before each run
    std::function<bool()> is_right;                 // after each run
    std::function<par_status(par_context*)> libpar;
    std::vector<Contender> peers;
};

// Contests are made one at a time, since each holds its data.
struct Entry {
    std::string name;
    std::function<Contest(size_t size)> make;
};

std::vector<Entry> sort_contests();
std::vector<Entry> pass_contests();

}  // namespace bench
