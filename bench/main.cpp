#include <oneapi/tbb/global_control.h>

#include <algorithm>
#include <optional>

#include "contest.h"

int main(int argc, char** argv) {
    std::optional<tbb::global_control> peer_threads;
    return bench::run_benchmark(
        argc, argv, "Compares libpar with the standard library's parallel algorithms and vqsort.",
        {.size = 1e7, .backends = {"tbb", "omp", "cpp"}}, [&](const bench::Options& options) {
            peer_threads.emplace(tbb::global_control::max_allowed_parallelism, options.threads);
            std::vector<bench::Entry> entries = bench::sort_contests();
            std::ranges::copy(bench::pass_contests(), std::back_inserter(entries));
            return entries;
        });
}
