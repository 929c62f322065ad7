#include <algorithm>
#include <array>
#include <iomanip>
#include <iostream>

#include "backends.h"
#include "conformance/runner.h"
#include "progress.h"

namespace parctl {
namespace {

using namespace conformance;

constexpr std::array kCountNames{"passed", "declined", "failed", "not_run"};

// Stops at the first failure: later ones are nearly always the same fault.
void run_family(const std::string& backend, const Family& family, double max_size, const Send& send) {
    keep_freed_memory();
    const std::vector<Subject> subjects = subjects_for(backend);
    const std::vector<Check> checks = family.checks();
    send({{"total", checks.size() * subjects.size()}});
    for (const Check& check : checks) {
        if (static_cast<double>(check.size) > max_size) continue;
        const Trial trial = check.make(check.size);
        for (const Subject& subject : subjects) {
            const std::string title =
                subject.description + ": " + check.description + ", size " + std::to_string(check.size);
            send({{"starting", title}});
            const Verdict verdict = judge(trial, subject);
            if (verdict.kind == Verdict::Kind::kFailed) {
                // The second replaces the first, which stands if looking for an explanation ends the child.
                send({{"failed", title + ": " + verdict.why}});
                return send(
                    {{"failed", subject.description + ": " + explain_failure(check, verdict, subject)}});
            }
            // The core answers an empty request itself, which says nothing of a plugin's algorithm.
            const bool is_the_cores =
                check.size == 0 && !subject.has_executor && verdict.kind == Verdict::Kind::kPassed;
            if (verdict.kind == Verdict::Kind::kDeclined) send({{"declined", verdict.why}});
            if (verdict.kind == Verdict::Kind::kPassed && !is_the_cores) send({{"passed", true}});
        }
    }
}

Json check_family(const std::string& backend, const Family& family, const CommonOptions& common,
                  const CheckOptions& options) {
    size_t total = 0;
    size_t passed = 0;
    size_t declined = 0;
    std::string running = "setting up";
    std::string failure;
    Json reasons = Json::array();
    const auto work = [&](const Send& send) { run_family(backend, family, options.max_size, send); };
    const std::string grief = run_in_child(common.timeout, work, [&](const Json& message) {
        total = message.value("total", total);
        running = message.value("starting", running);
        failure = message.value("failed", failure);
        passed += message.count("passed");
        declined += message.count("declined");
        if (message.contains("declined") &&
            std::find(reasons.begin(), reasons.end(), message["declined"]) == reasons.end()) {
            reasons.push_back(message["declined"]);
        }
        if (message.contains("starting"))
            show_progress(backend + ": " + family.name + " " + std::to_string(passed + declined) + "/" +
                          std::to_string(total));
    });
    show_progress("");
    if (failure.empty() && !grief.empty()) failure = running + ": the backend " + grief;

    const size_t failed = failure.empty() ? 0 : 1;
    Json result{{"name", family.name},
                {"passed", passed},
                {"declined", declined},
                {"failed", failed},
                {"not_run", total - std::min(total, passed + declined + failed)},
                {"declined_because", reasons}};
    if (failed != 0) result["failure"] = failure;
    return result;
}

void print_family(const Json& result) {
    std::cout << "  " << std::left << std::setw(20) << result.value("name", "") << std::right;
    for (const char* column : kCountNames) std::cout << std::setw(10) << result.value(column, size_t{0});
    std::cout << '\n';
    // The JSON report has all of them.
    constexpr size_t kMostPrintedReasons = 3;
    const Json& reasons = result["declined_because"];
    for (size_t k = 0; k < std::min(reasons.size(), kMostPrintedReasons); ++k)
        std::cout << "      declined: " << reasons[k].get<std::string>() << '\n';
    if (result.contains("failure")) std::cout << "FAILED on " << result.value("failure", "") << '\n';
    std::cout << std::flush;
}

Json check_backend(const std::string& backend, bool has_algorithms, const CommonOptions& common,
                   const CheckOptions& options) {
    if (!common.json)
        std::cout << std::left << std::setw(22) << backend << "    passed  declined    failed   not run\n";
    Json families = Json::array();
    for (const Family& family : kFamilies) {
        if (!options.families.empty() &&
            std::ranges::find(options.families, family.name) == options.families.end())
            continue;
        if (std::ranges::find(options.left_out, family.name) != options.left_out.end()) continue;
        families.push_back(check_family(backend, family, common, options));
        if (!common.json) print_family(families.back());
    }
    Json result{{"name", backend}};
    for (const char* column : kCountNames) {
        size_t sum = 0;
        for (const Json& family : families) sum += family.value(column, size_t{0});
        result[column] = sum;
    }
    // A backend that declines everything has shown nothing.
    const bool copies_count = !has_algorithms || options.families == std::vector<std::string>{"copy"};
    const bool ran_something = std::ranges::any_of(families, [&](const Json& family) {
        return family["passed"] != 0 && (copies_count || family["name"] != "copy");
    });
    result["verdict"] = result["failed"] != 0 ? "fails" : ran_something ? "passes" : "ran nothing";
    result["families"] = families;
    if (!common.json) {
        std::cout << backend << ' ' << result.value("verdict", "") << " (passed " << result["passed"]
                  << ", declined " << result["declined"] << ", failed " << result["failed"] << ", not run "
                  << result["not_run"] << ")\n\n";
    }
    return result;
}

}  // namespace

ExitCode check(const CommonOptions& common, const CheckOptions& options,
               const std::vector<std::string>& backends) {
    Selection selection = select_backends(backends, common);
    Json report{{"version", par_version()}, {"backends", Json::array()}, {"unusable", selection.problems}};
    for (const std::string& backend : selection.usable) {
        report["backends"].push_back(
            check_backend(backend, selection.with_algorithms.contains(backend), common, options));
        const Json& verdict = report["backends"].back()["verdict"];
        if (verdict == "fails" || (verdict != "passes" && !backends.empty())) selection.exit_code = kFailure;
    }
    if (common.json) print_json(report);
    return selection.exit_code;
}

}  // namespace parctl
