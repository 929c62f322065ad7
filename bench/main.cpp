#include <oneapi/tbb/global_control.h>
#ifdef _OPENMP
#include <omp.h>
#endif

#include <algorithm>
#include <cstdio>
#include <optional>

#include "contest.h"

namespace {

std::vector<bench::Entry> all_contests() {
    std::vector<bench::Entry> entries = bench::sort_contests();
    std::ranges::copy(bench::pass_contests(), std::back_inserter(entries));
    std::ranges::copy(bench::lambda_contests(), std::back_inserter(entries));
#ifdef PAR_HAS_THRUST
    std::ranges::copy(bench::thrust_element_contests(), std::back_inserter(entries));
    std::ranges::copy(bench::thrust_run_contests(), std::back_inserter(entries));
#else
    std::puts(
        "The contests with Thrust are not built: they need OpenMP, and CUDA's Thrust or libthrust-dev.");
#endif
    std::ranges::copy(bench::loop_contests(), std::back_inserter(entries));
    return entries;
}

}  // namespace

int main(int argc, char** argv) {
    std::optional<tbb::global_control> peer_threads;
    return bench::run_benchmark(
        argc, argv, "Compares libpar with the standard library's parallel algorithms, vqsort and Thrust.",
        {.size = 1e7, .backends = {"tbb", "omp", "cpp"}}, [&](const bench::Options& options) {
            peer_threads.emplace(tbb::global_control::max_allowed_parallelism, options.threads);
#ifdef _OPENMP
            omp_set_num_threads(static_cast<int>(options.threads));
#endif
            return all_contests();
        });
}
