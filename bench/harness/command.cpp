#include "command.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <fstream>

#include "report.h"

namespace bench {
namespace {

// A whole name selects that work alone, and anything else each work whose name contains it.
std::vector<Entry> select(const std::vector<Entry>& entries, const std::vector<std::string>& wanted) {
    if (wanted.empty()) return entries;
    std::vector<Entry> selected;
    for (const std::string& text : wanted) {
        const bool is_whole = std::ranges::count(entries, text, &Entry::name) != 0;
        const size_t before = selected.size();
        std::ranges::copy_if(entries, std::back_inserter(selected), [&](const Entry& entry) {
            return is_whole ? entry.name == text : entry.name.find(text) != std::string::npos;
        });
        if (selected.size() == before) throw std::runtime_error("no work's name contains \"" + text + '"');
    }
    return selected;
}

void require_known_works(const std::vector<Row>& table, const std::vector<Entry>& entries) {
    for (const Row& row : table) {
        for (const std::string& work : row.works) {
            if (std::ranges::count(entries, work, &Entry::name) == 0)
                throw std::runtime_error("the table names an unknown work: " + work);
        }
    }
}

Race race_of(const Entry& entry, double size, const Options& options) {
    Race race{&options, &entry, static_cast<size_t>(size), options.is_first_call};
    for (const std::string& backend : options.backends) race.setups.push_back({backend, options.threads});
    return race;
}

Outcome run_entries(const std::vector<Entry>& entries, const Options& options) {
    Outcome outcome;
    for (const Entry& entry : entries) {
        const std::vector<double> only_size{static_cast<double>(entry.only_size)};
        for (const double size : entry.only_size != 0 ? only_size : options.sizes) {
            try {
                outcome.results.push_back(hold(race_of(entry, size, options)));
            } catch (const std::exception& exception) {
                if (!options.goes_on_after_failure) throw;
                std::printf("FAILED on %s: %s\n", entry.name.c_str(), exception.what());
                std::fflush(stdout);
                ++outcome.failures;
                continue;
            }
            if (entry.most_microseconds != 0) {
                print_times(outcome.results.back(), entry.most_microseconds);
            } else {
                print(outcome.results.back(), entry.target);
            }
        }
    }
    return outcome;
}

std::vector<Result> headlines_of(const Outcome& outcome, const Benchmark& benchmark) {
    std::vector<Result> shown;
    for (const auto& headline : benchmark.headlines) {
        std::ranges::copy_if(outcome.results, std::back_inserter(shown), [&](const Result& result) {
            return !result.is_first_call &&
                   headline == std::pair(result.work, static_cast<double>(result.size));
        });
    }
    return shown;
}

// Appending nothing shows, before the long run, that the file can be written, and keeps what it holds.
void write_file(const std::string& path, const std::string& text, std::ios::openmode mode) {
    if (!path.empty() && !(std::ofstream(path, mode) << text << std::flush))
        throw std::runtime_error("cannot write " + path);
}

}  // namespace

int run_benchmark(int argc, char** argv, const Benchmark& benchmark) {
    Options options = benchmark.defaults;
    bool runs_table = false;
    std::string json_path;
    std::string chart_path;
    std::string single_contender;
    uint64_t seed = 0;

    CLI::App app(benchmark.purpose);
    app.option_defaults()->always_capture_default();
    const CLI::Option* sizes =
        app.add_option("--size", options.sizes, "Elements")->delimiter(',')->check(CLI::Range(1.0, 4e9));
    app.add_option("--threads", options.threads, "Threads, for libpar and its peers")
        ->check(CLI::PositiveNumber);
    app.add_option("--rounds", options.rounds,
                   "Timed rounds; beyond 1e7 elements, 3 or as many as fit in 20 seconds")
        ->check(CLI::PositiveNumber);
    app.add_option("--backends", options.backends, "libpar's backends")->delimiter(',');
    app.add_option("--only", options.only, "Only the work of this name, or else whose name contains it");
    app.add_option("--peers", options.peers, "Only the peers whose name contains this");
    CLI::Option* first_call =
        app.add_flag("--first-call", options.is_first_call, "Make each run in a new process");
    app.add_flag("--slow-peers", options.keeps_slow_peers,
                 "Go on timing peers that are far behind in the heat");
    if (!benchmark.table.empty()) {
        app.add_flag("--targets", runs_table, "Run the table of targets, or the part that the options select")
            ->excludes(first_call);
    }
    app.add_option("--json", json_path, "Write every figure to this file");
    app.add_option("--chart", chart_path, "Draw an SVG chart in this file");
    // For the new process of a first call.
    app.add_option("--run-once", single_contender)->group("");
    app.add_option("--seed", seed)->group("");
    CLI11_PARSE(app, argc, argv);
    if (runs_table && sizes->empty()) options.sizes.clear();

    try {
        options.limit_threads(options.threads);
        const std::vector<Entry> all = benchmark.prepare(options);
        require_known_works(benchmark.table, all);
        const std::vector<Entry> entries = select(all, options.only);
        if (!single_contender.empty()) {
            const Race race = race_of(entries.front(), options.sizes.front(), options);
            std::printf("%.9f\n", time_first_call(race, single_contender, seed));
            return 0;
        }
        for (const std::string& path : {json_path, chart_path}) write_file(path, "", std::ios::app);
        std::printf("%u threads of %s. Median million elements a second, and ratio to the best peer.\n",
                    options.threads, hardware().c_str());
        const Outcome outcome =
            runs_table ? run_table(benchmark.table, entries, options) : run_entries(entries, options);
        for (const Verdict& verdict : outcome.verdicts) print(verdict);
        write_file(json_path, as_json(outcome, options), std::ios::trunc);
        write_file(chart_path,
                   as_chart(runs_table ? headlines_of(outcome, benchmark) : outcome.results, options),
                   std::ios::trunc);
        return outcome.failures == 0 ? 0 : 1;
    } catch (const std::exception& exception) {
        std::fprintf(stderr, "%s: %s\n", argv[0], exception.what());
        return 1;
    }
}

}  // namespace bench
