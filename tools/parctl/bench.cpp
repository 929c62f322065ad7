#include <iomanip>
#include <iostream>
#include <sstream>

#include "backends.h"
#include "par/par.h"
#include "progress.h"
#include "timing.h"
#include "workloads.h"

namespace parctl {
namespace {

Json measure(const std::string& backend, const std::string& workload, size_t size,
             const CommonOptions& common) {
    Json cell{{"backend", backend}, {"algorithm", workload}, {"size", size}};
    const auto work = [&](const Send& send) {
        const std::optional<double> seconds = time_workload(workload, backend, size);
        send(seconds
                 ? Json{{"seconds", *seconds}, {"elements_per_second", static_cast<double>(size) / *seconds}}
                 : Json{{"declined", true}});
    };
    const std::string grief =
        run_in_child(common.timeout, work, [&](const Json& message) { cell.update(message); });
    if (!grief.empty()) cell["error"] = "it " + grief;
    return cell;
}

std::string format(const Json& cell) {
    if (cell.contains("error")) return "FAILED";
    if (cell.contains("declined")) return "declined";
    std::ostringstream text;
    text << std::fixed << std::setprecision(1) << cell.value("elements_per_second", 0.0) / 1e6;
    return text.str();
}

void print_row(const std::string& label, const std::string& size, const std::vector<std::string>& cells,
               const std::vector<std::string>& backends) {
    std::cout << std::left << std::setw(28) << label << std::right << std::setw(11) << size;
    for (size_t k = 0; k < cells.size(); ++k)
        std::cout << std::setw(static_cast<int>(std::max<size_t>(backends[k].size(), 9) + 2)) << cells[k];
    std::cout << '\n' << std::flush;
}

}  // namespace

ExitCode bench(const CommonOptions& common, const BenchOptions& options,
               const std::vector<std::string>& backends) {
    Selection selection = select_backends(backends, common);
    const std::vector<std::string> workloads =
        options.algorithms.empty() ? workload_names() : options.algorithms;
    const size_t total = workloads.size() * options.sizes.size() * selection.usable.size();
    const bool prints_table = !common.json && total != 0;
    if (prints_table) {
        std::cout << "Million elements a second, with the data in each backend's own memory\n";
        print_row("", "size", selection.usable, selection.usable);
    }

    Json results = Json::array();
    for (const std::string& workload : workloads) {
        for (const double given_size : options.sizes) {
            const auto size = static_cast<size_t>(given_size);
            std::vector<std::string> cells;
            for (const std::string& backend : selection.usable) {
                std::ostringstream progress;
                progress << '[' << results.size() + 1 << '/' << total << "] " << workload << " of " << size
                         << " on " << backend;
                show_progress(progress.str());
                results.push_back(measure(backend, workload, size, common));
                cells.push_back(format(results.back()));
            }
            show_progress("");
            if (prints_table) print_row(workload, std::to_string(size), cells, selection.usable);
        }
    }

    for (const Json& cell : results) {
        if (!cell.contains("error")) continue;
        selection.exit_code = kFailure;
        if (prints_table)
            std::cout << cell.value("algorithm", "") << " of " << cell["size"] << " on "
                      << cell.value("backend", "") << ": " << cell.value("error", "") << '\n';
    }
    if (common.json)
        print_json({{"version", par_version()}, {"results", results}, {"unusable", selection.problems}});
    return selection.exit_code;
}

}  // namespace parctl
