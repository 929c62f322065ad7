#include "table.h"

#include <algorithm>
#include <map>

#include "report.h"

namespace bench {
namespace {

constexpr uint32_t kManyThreadsPerCore = 8;
constexpr const char* kSerialBackend = "cpp";
constexpr const char* kParallelStd = "std, parallel";

// Rows that ask for the same race share it.
struct RaceKey {
    std::string work;
    size_t size;
    bool is_first_call;

    auto operator<=>(const RaceKey&) const = default;
};

struct PlannedCell {
    size_t row;
    RaceKey race;
    Setup setup;
};

std::vector<PlannedCell> plan_cells(const std::vector<Row>& rows, const Options& options) {
    std::vector<PlannedCell> cells;
    for (size_t index = 0; index < rows.size(); ++index) {
        const Row& row = rows[index];
        const bool is_oversubscribed = row.against == Against::kOwnThreads;
        const uint32_t threads = options.threads * (is_oversubscribed ? kManyThreadsPerCore : 1);
        for (const std::string& work : row.works) {
            for (const double size : row.sizes) {
                if (!options.sizes.empty() && std::ranges::count(options.sizes, size) == 0) continue;
                const RaceKey race{work, static_cast<size_t>(size),
                                   row.against == Against::kBestPeersFirstCall};
                for (const std::string& backend : options.backends) {
                    if ((backend == kSerialBackend) != (row.against == Against::kBestSerialPeer)) continue;
                    cells.push_back({index, race, {backend, threads, is_oversubscribed}});
                }
            }
        }
    }
    return cells;
}

Setup with_usual_threads(const Setup& setup, const Options& options) {
    return {setup.backend, options.threads};
}

void enter(Race& race, const Setup& setup) {
    if (std::ranges::count(race.setups, setup.name(), &Setup::name) == 0) race.setups.push_back(setup);
}

const Timing* rival_in(const Result& result, Against against, const Setup& usual) {
    return result.fastest([&](const Timing& timing) {
        switch (against) {
            case Against::kBestSerialPeer: return timing.role == Role::kSerialPeer;
            case Against::kParallelStd: return timing.name == kParallelStd;
            case Against::kBandwidth: return timing.role == Role::kBandwidth;
            case Against::kOwnThreads: return timing.name == usual.name();
            default: return timing.is_peer();
        }
    });
}

}  // namespace

Outcome run_table(const std::vector<Row>& rows, const std::vector<Entry>& entries, const Options& options) {
    std::vector<PlannedCell> cells = plan_cells(rows, options);
    const auto entry_of = [&](const PlannedCell& cell) {
        return std::ranges::find(entries, cell.race.work, &Entry::name);
    };
    std::erase_if(cells, [&](const PlannedCell& cell) { return entry_of(cell) == entries.end(); });
    if (cells.empty()) throw std::runtime_error("the table has no such work, size and backend");

    std::map<RaceKey, Race> races;
    for (const PlannedCell& cell : cells) {
        const Race bare{&options, &*entry_of(cell), cell.race.size, cell.race.is_first_call};
        Race& race = races.try_emplace(cell.race, bare).first->second;
        enter(race, with_usual_threads(cell.setup, options));
        enter(race, cell.setup);
        if (rows[cell.row].against == Against::kParallelStd) race.kept_peer = kParallelStd;
    }

    Outcome outcome;
    std::map<RaceKey, size_t> held;
    for (const PlannedCell& cell : cells) {
        if (held.try_emplace(cell.race, outcome.results.size()).second) {
            outcome.results.push_back(hold(races.at(cell.race)));
            print(outcome.results.back(), 0);
        }
        const Row& row = rows[cell.row];
        const Result& result = outcome.results[held.at(cell.race)];
        const Timing* own =
            result.fastest([&](const Timing& timing) { return timing.name == cell.setup.name(); });
        const Timing* rival = rival_in(result, row.against, with_usual_threads(cell.setup, options));
        if (rival == nullptr)
            throw std::runtime_error("nothing that \"" + row.title + "\" compares with is built");
        if (outcome.verdicts.empty() || outcome.verdicts.back().row != &row)
            outcome.verdicts.push_back({&row, {}});
        outcome.verdicts.back().cells.push_back(
            {result.work, result.size, cell.setup.backend, rival->name, own->rate / rival->rate});
    }
    return outcome;
}

}  // namespace bench
