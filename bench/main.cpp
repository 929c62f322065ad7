#include <omp.h>
#include <oneapi/tbb/global_control.h>

#include <algorithm>
#include <cstdio>
#include <optional>
#include <utility>

#include "command.h"
#include "contests.h"
#include "targets.h"

namespace bench {
namespace {

std::vector<Entry> all_contests() {
    std::vector<Entry> entries;
    const auto add = [&](const std::vector<Entry>& more) {
        std::ranges::copy(more, std::back_inserter(entries));
    };
    for (const auto family : {sort_contests, scan_contests, reduce_contests, transform_contests,
                              grid_contests, cliff_contests, lambda_contests, kernel_contests, view_contests})
        add(family());
#ifdef PAR_HAS_THRUST
    add(thrust_element_contests());
    add(thrust_run_contests());
#else
    std::fputs("Thrust is not among the peers: it needs the CUDA toolkit or libthrust-dev.\n", stderr);
#endif
#ifndef PAR_HAS_IPS4O
    std::fputs("IPS4o is not among the peers: it needs libips4o-dev.\n", stderr);
#endif
    add(loop_contests());
    return entries;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
    std::optional<tbb::global_control> tbb_limit;
    const auto limit_threads = [&, current = 0U](uint32_t threads) mutable {
        if (std::exchange(current, threads) == threads) return;
        tbb_limit.emplace(tbb::global_control::max_allowed_parallelism, threads);
        omp_set_num_threads(static_cast<int>(threads));
    };
    return bench::run_benchmark(
        argc, argv,
        {.purpose = "Compares libpar on the host with every peer that is installed.",
         .defaults = {.sizes = {1e7}, .backends = {"tbb", "omp", "cpp"}, .limit_threads = limit_threads},
         .prepare = [](const bench::Options&) { return bench::all_contests(); },
         .table = bench::host_targets(),
         .headlines = {{"sort u32", 1e7},
                       {"sort u64", 1e7},
                       {"sort f64", 1e7},
                       {"pairs u32", 1e7},
                       {"argsort u64", 1e7},
                       {"scan f32", 1e8},
                       {"sum f32", 1e8},
                       {"a*x+y f32", 1e8}}});
}
