// Runs libpar and its peers in turn, round after round, so that a drifting machine slows all alike.
#include "contest.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <memory>

namespace bench {
namespace {

// Strict, so that no figure comes from a fallback.
Contender libpar_on(const std::string& backend, const Contest& contest, uint32_t threads,
                    bool deterministic) {
    const par_options options{.struct_size = sizeof(par_options),
                              .backend = backend.c_str(),
                              .threads = threads,
                              .strict = PAR_ON,
                              .deterministic = deterministic ? PAR_ON : PAR_OFF};
    par_context* created = nullptr;
    require_ok(par_context_create(&options, &created));
    return {"libpar " + backend + (deterministic ? ", deterministic" : ""),
            [&contest, context = std::shared_ptr<par_context>(created, par_context_destroy)] {
                require_ok(contest.libpar(context.get()));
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
    for (const std::string& backend : options.backends) {
        contenders.push_back(libpar_on(backend, contest, options.threads, false));
        if (options.deterministic) contenders.push_back(libpar_on(backend, contest, options.threads, true));
    }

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
            if (entry.target != 0)
                std::printf("  target %.2f %s", entry.target,
                            rate >= entry.target * best_peer ? "met" : "MISSED");
        }
        std::printf("\n");
    }
    std::fflush(stdout);
}

}  // namespace

Operator parse(const char* text) {
    par_op* op = nullptr;
    require_ok(par_op_parse(text, &op));
    return {op, par_op_destroy};
}

int run_benchmark(int argc, char** argv, const char* purpose, Options options,
                  const std::function<std::vector<Entry>(const Options&)>& prepare) {
    CLI::App app(purpose);
    app.option_defaults()->always_capture_default();
    app.add_option("--size", options.size, "Elements")->check(CLI::Range(1.0, 4e9));
    app.add_option("--threads", options.threads, "Threads, for libpar and its peers")
        ->check(CLI::PositiveNumber);
    app.add_option("--rounds", options.rounds, "Timed rounds")->check(CLI::PositiveNumber);
    app.add_option("--backends", options.backends, "libpar's backends")->delimiter(',');
    app.add_option("--only", options.only, "Only the work whose name contains this");
    app.add_flag("--deterministic", options.deterministic, "Also time each backend in deterministic mode");
    CLI11_PARSE(app, argc, argv);

    try {
        std::vector<Entry> entries = prepare(options);
        std::erase_if(entries,
                      [&](const Entry& entry) { return entry.name.find(options.only) == std::string::npos; });
        if (entries.empty()) throw std::runtime_error("no work's name contains \"" + options.only + '"');
        std::printf(
            "%.0f elements, %u threads. Million elements a second (median of %zu rounds), and ratio to the "
            "best "
            "peer.\n",
            options.size, options.threads, options.rounds);
        for (const Entry& entry : entries) hold_contest(entry, options);
        return 0;
    } catch (const std::exception& exception) {
        std::fprintf(stderr, "%s: %s\n", argv[0], exception.what());
        return 1;
    }
}

}  // namespace bench
