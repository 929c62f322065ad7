#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <thread>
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
    double target = 0;  // the least ratio to the best peer, if there is one
};

struct Options {
    double size;
    uint32_t threads = std::thread::hardware_concurrency();
    size_t rounds = 7;
    std::vector<std::string> backends;
    std::string only;
    bool deterministic = false;
};

// The whole of a benchmark's main. `options` are its defaults, and `prepare` gets the chosen ones.
int run_benchmark(int argc, char** argv, const char* purpose, Options options,
                  const std::function<std::vector<Entry>(const Options&)>& prepare);

inline void require_ok(par_status status) {
    if (status != PAR_OK) throw std::runtime_error(par_last_error());
}

using Operator = std::shared_ptr<par_op>;
Operator parse(const char* text);

std::vector<Entry> sort_contests();
std::vector<Entry> pass_contests();
std::vector<Entry> lambda_contests();
std::vector<Entry> thrust_element_contests();
std::vector<Entry> thrust_run_contests();
std::vector<Entry> loop_contests();

}  // namespace bench
