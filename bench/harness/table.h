// A table of targets: which races it takes, and how they are judged.
#pragma once

#include "options.h"
#include "race.h"

namespace bench {

enum class Against : uint8_t {
    kBestPeer,
    kBestPeersFirstCall,
    kBestSerialPeer,  // for the cpp backend; all others are for the threaded ones
    kParallelStd,
    kBandwidth,
    kOwnThreads,  // with many more threads than cores
};

struct Row {
    std::string title;
    std::vector<std::string> works;
    std::vector<double> sizes;
    double target;
    Against against = Against::kBestPeer;
};

// One backend's ratio on one work and size of a row.
struct Cell {
    std::string work;
    size_t size;
    std::string backend;
    std::string rival;
    double ratio;
};

struct Verdict {
    const Row* row;
    std::vector<Cell> cells;
};

struct Outcome {
    std::vector<Result> results;
    std::vector<Verdict> verdicts;
    size_t failures = 0;
};

// Holds the races of the cells that the options select, each once, and prints them as they end.
Outcome run_table(const std::vector<Row>& rows, const std::vector<Entry>& entries, const Options& options);

}  // namespace bench
