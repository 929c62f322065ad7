#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "par/par.h"

namespace bench {

enum class Role : uint8_t {
    kParallelPeer,
    kSerialPeer,
    kBandwidth,  // moves the same bytes without doing the work
    kLibpar,
};

struct Contender {
    std::string name;
    std::function<void()> run;
    Role role = Role::kParallelPeer;
    std::function<bool()> is_right{};  // if its result is not the contest's
    uint32_t threads = 0;              // if not the usual number
};

// One piece of work, and everyone who does it. Only `run` is timed.
struct Contest {
    std::function<void(uint64_t seed)> make_input;  // once a round
    std::function<void()> reset;                    // before each run
    std::function<bool()> is_right;                 // after each run
    std::function<par_status(par_context*)> libpar;
    std::vector<Contender> peers;
    bool is_queued = false;  // libpar gets an asynchronous context, so `is_right` must wait
};

// Contests are made one at a time, since each holds its data.
struct Entry {
    std::string name;
    std::function<Contest(size_t size)> make;
    double target = 0;  // the least ratio to the best peer, if there is one
    // Work that shows the cost of a call has one size whatever the options say, and a time as its target.
    size_t only_size = 0;
    double most_microseconds = 0;
};

inline void require_ok(par_status status) {
    if (status != PAR_OK) throw std::runtime_error(par_last_error());
}

using Operator = std::shared_ptr<par_op>;

inline Operator parse(const char* text) {
    par_op* op = nullptr;
    require_ok(par_op_parse(text, &op));
    return {op, par_op_destroy};
}

}  // namespace bench
