#pragma once

#include "table.h"

namespace bench {

struct Benchmark {
    const char* purpose;
    Options defaults;
    // It gets the chosen options.
    std::function<std::vector<Entry>(const Options&)> prepare;
    std::vector<Row> table{};
    // The works and sizes that a chart of the whole table shows.
    std::vector<std::pair<std::string, double>> headlines{};
};

// The whole of a benchmark's main.
int run_benchmark(int argc, char** argv, const Benchmark& benchmark);

}  // namespace bench
