// The benchmark's table. Each row describes its arrays and calls libpar; its name finds its peers.
#pragma once

#include <functional>
#include <string>

#include "contest.h"
#include "device.h"

namespace bench {

struct Input {
    par_type type;
    size_t size;
    Numbers numbers;
};

// What an output holds before each run.
enum class Start : uint8_t { kJunk, kZeros, kFirstInput, kLastInput };

struct Output {
    par_type type;
    size_t size;
    Start start = Start::kJunk;
};

using LibparCall = std::function<par_status(par_context*, Job&)>;

struct DeviceRow {
    std::string name;
    double target;  // The least speed over the best peer's.
    std::vector<Input> inputs;
    std::vector<Output> outputs;
    LibparCall libpar;
};

// The rows have the same names and order at every size.
std::vector<DeviceRow> rows_of_size(size_t size);

// `memory` gives the arrays. A queued contest times only the host's part of each call.
Contest contest_of(const DeviceRow& row, size_t size, par_context* memory, bool is_queued);

}  // namespace bench
