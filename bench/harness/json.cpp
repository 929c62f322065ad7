#include <array>
#include <nlohmann/json.hpp>

#include "report.h"

namespace bench {
namespace {

using Json = nlohmann::ordered_json;

Json json_of(const Result& result) {
    constexpr std::array kRoleNames{"parallel peer", "serial peer", "bandwidth", "libpar"};
    const Timing* best_peer = result.fastest(&Timing::is_peer);
    Json timings = Json::array();
    for (const Timing& timing : result.timings) {
        Json& one = timings.emplace_back(Json{{"name", timing.name},
                                              {"role", kRoleNames.at(static_cast<size_t>(timing.role))},
                                              {"million_per_second", timing.rate}});
        if (timing.heat_size != 0) {
            one["out_in_heat_of_size"] = timing.heat_size;
        } else if (best_peer != nullptr) {
            one["ratio_to_best_peer"] = timing.rate / best_peer->rate;
        }
    }
    return {{"work", result.work},
            {"size", result.size},
            {"first_call", result.is_first_call},
            {"rounds", result.rounds},
            {"timings", timings}};
}

Json json_of(const Verdict& verdict) {
    Json cells = Json::array();
    for (const Cell& cell : verdict.cells) {
        cells.push_back({{"work", cell.work},
                         {"size", cell.size},
                         {"backend", cell.backend},
                         {"rival", cell.rival},
                         {"ratio", cell.ratio},
                         {"met", cell.ratio >= verdict.row->target}});
    }
    return {{"title", verdict.row->title}, {"target", verdict.row->target}, {"cells", cells}};
}

}  // namespace

std::string as_json(const Outcome& outcome, const Options& options) {
    Json all{{"hardware", hardware()},
             {"compiler", __VERSION__},
             {"threads", options.threads},
             {"results", Json::array()},
             {"targets", Json::array()}};
    for (const Result& result : outcome.results) all["results"].push_back(json_of(result));
    for (const Verdict& verdict : outcome.verdicts) all["targets"].push_back(json_of(verdict));
    return all.dump(1) + '\n';
}

}  // namespace bench
