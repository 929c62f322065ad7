#include <CLI/CLI.hpp>
#include <iostream>

#include "commands.h"
#include "conformance/checks.h"
#include "plugin_files.h"
#include "workloads.h"

namespace parctl {
namespace {

constexpr const char* kExitCodes = R"(Exit codes:
  0  all is well
  1  a check failed, or a backend crashed or hung
  2  bad usage
  3  a backend that was named cannot be used; for info, calls fall back or fail)";

std::vector<std::string> family_names() {
    std::vector<std::string> names(conformance::kFamilies.size());
    std::ranges::transform(conformance::kFamilies, names.begin(), &conformance::Family::name);
    return names;
}

int run(int argc, char** argv) {
    CommonOptions common;
    CheckOptions check_options;
    BenchOptions bench_options;
    std::vector<std::string> backends;

    CLI::App app("See, check and measure libpar's backends. Each is looked at in a child process.", "parctl");
    app.set_version_flag("--version", std::string("parctl ") + par_version());
    app.footer(kExitCodes);
    CLI::App* info_command =
        app.add_subcommand("info", "Show the plugins, why any is unusable, and where calls go");
    CLI::App* check_command = app.add_subcommand("check", "Hold backends to libpar's promises");
    CLI::App* bench_command = app.add_subcommand("bench", "Time backends by algorithm and size");
    app.require_subcommand(0, 1);
    for (CLI::App* command : {&app, info_command, check_command, bench_command}) {
        command->add_flag("--json", common.json, "Print JSON");
        command->add_option("--timeout", common.timeout, "Seconds of silence after which a backend has hung")
            ->check(CLI::Range(1U, 1'000'000U))
            ->capture_default_str();
    }
    for (CLI::App* command : {check_command, bench_command}) {
        command->add_option("backend", backends,
                            "NAME, NAME:DEVICE or FILE.so; by default, every usable backend");
    }
    const auto add_list = [](CLI::App* command, const char* name, auto& list, const char* help) {
        return command->add_option(name, list, help)->delimiter(',')->allow_extra_args(false);
    };
    add_list(check_command, "--only", check_options.families, "Only these families")
        ->check(CLI::IsMember(family_names()));
    add_list(check_command, "--except", check_options.left_out, "Not these families")
        ->check(CLI::IsMember(family_names()));
    check_command
        ->add_option("--max-size", check_options.max_size,
                     "Leave out checks with more elements; 2e5 is quick")
        ->check(CLI::PositiveNumber);
    add_list(bench_command, "--only", bench_options.algorithms, "Only these algorithms")
        ->check(CLI::IsMember(workload_names()));
    add_list(bench_command, "--sizes", bench_options.sizes, "Elements")
        ->check(CLI::Range(1.0, 2e9))
        ->capture_default_str();
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? kSuccess : kBadUsage;
    }

    PluginFiles files;
    for (std::string& backend : backends) backend = files.backend_for(backend);
    if (*info_command) return info(common);
    if (*check_command) return check(common, check_options, backends);
    if (*bench_command) return bench(common, bench_options, backends);
    std::cerr << app.help();
    return kBadUsage;
}

}  // namespace
}  // namespace parctl

int main(int argc, char** argv) {
    try {
        return parctl::run(argc, argv);
    } catch (const std::exception& error) {
        std::cerr << "parctl: " << error.what() << '\n';
        return dynamic_cast<const std::invalid_argument*>(&error) != nullptr ? parctl::kBadUsage
                                                                             : parctl::kFailure;
    }
}
