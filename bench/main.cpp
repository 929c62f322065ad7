// Runs libpar and its peers in turn, round after round, so that a drifting machine slows all alike.
#include <oneapi/tbb/global_control.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <memory>
#include <thread>

#include "contest.h"

namespace bench {
namespace {

struct Options {
    double size = 1e7;
    uint32_t threads = std::thread::hardware_concurrency();
    size_t rounds = 7;
    std::vector<std::string> backends{"tbb", "omp", "cpp"};
    std::string only;
};

// Strict, so that no figure comes from a fallback.
Contender libpar_on(const std::string& backend, const Contest& contest, uint32_t threads) {
    const par_options options{
        .struct_size = sizeof(par_options), .backend = backend.c_str(), .threads = threads, .strict = PAR_ON};
    par_context* created = nullptr;
    if (par_context_create(&options, &created) != PAR_OK) throw std::runtime_error(par_last_error());
    return {"libpar " + backend,
            [&contest, context = std::shared_ptr<par_context>(created, par_context_destroy)] {
                if (contest.libpar(context.get()) != PAR_OK) throw std::runtime_error(par_last_error());
            }};
}

// Short work is repeated, so that one wake-up of the threads does not decide it.
double time_turn(const Contest& contest, const Contender& contender) {
    constexpr std::chrono::milliseconds kShortestTurn(20);
    // The runtime of the contender before spins for a while after its work.
    std::this_thread::sleep_for(kShortestTurn);
    std::vector<double> seconds;
    const auto end = std::chrono::steady_clock::now() + kShortestTurn;
    while (seconds.empty() || std::chrono::steady_clock::now() < end) {
        contest.reset();
        const auto start = std::chrono::steady_clock::now();
        contender.run();
        seconds.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
        if (!contest.is_right()) throw std::runtime_error(contender.name + " gave a wrong result");
    }
    std::ranges::sort(seconds);
    return seconds[seconds.size() / 2];
}

void hold_contest(const Entry& entry, const Options& options) {
    const Contest contest = entry.make(static_cast<size_t>(options.size));
    std::vector<Contender> contenders = contest.peers;
    for (const std::string& backend : options.backends)
        contenders.push_back(libpar_on(backend, contest, options.threads));

    std::vector<std::vector<double>> seconds(contenders.size());
    for (size_t round = 0; round <= options.rounds; ++round) {
        contest.make_input(round);
        for (size_t turn = 0; turn < contenders.size(); ++turn) {
            const size_t index = (turn + round) % contenders.size();
            const double taken = time_turn(contest, contenders[index]);
            if (round != 0) seconds[index].push_back(taken);  // round 0 warms up
        }
    }

    std::printf("%s\n", entry.name.c_str());
    double best_peer = 0;
    for (size_t index = 0; index < contenders.size(); ++index) {
        std::ranges::sort(seconds[index]);
        const double rate = options.size / seconds[index][options.rounds / 2] / 1e6;
        std::printf("  %-34s %9.1f", contenders[index].name.c_str(), rate);
        if (index < contest.peers.size()) {
            best_peer = std::max(best_peer, rate);
        } else {
            std::printf("  %6.2fx", rate / best_peer);
        }
        std::printf("\n");
    }
    std::fflush(stdout);
}

int run(int argc, char** argv) {
    Options options;
    CLI::App app("Compares libpar with the standard library's parallel algorithms and vqsort.");
    app.option_defaults()->always_capture_default();
    app.add_option("--size", options.size, "Elements")->check(CLI::Range(1.0, 4e9));
    app.add_option("--threads", options.threads, "Threads, for libpar and its peers")
        ->check(CLI::PositiveNumber);
    app.add_option("--rounds", options.rounds, "Timed rounds")->check(CLI::PositiveNumber);
    app.add_option("--backends", options.backends, "libpar's backends")->delimiter(',');
    app.add_option("--only", options.only, "Only the work whose name contains this");
    CLI11_PARSE(app, argc, argv);

    const tbb::global_control peer_threads(tbb::global_control::max_allowed_parallelism, options.threads);
    std::vector<Entry> entries = sort_contests();
    std::ranges::copy(pass_contests(), std::back_inserter(entries));
    std::erase_if(entries,
                  [&](const Entry& entry) { return entry.name.find(options.only) == std::string::npos; });
    if (entries.empty()) throw std::runtime_error("no work's name contains \"" + options.only + '"');
    std::printf(
        "%.0f elements, %u threads. Million elements a second (median of %zu rounds), and ratio to the best "
        "peer.\n",
        options.size, options.threads, options.rounds);
    for (const Entry& entry : entries) hold_contest(entry, options);
    return 0;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
    try {
        return bench::run(argc, argv);
    } catch (const std::exception& exception) {
        std::fprintf(stderr, "par-bench: %s\n", exception.what());
        return 1;
    }
}
