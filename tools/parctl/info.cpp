#include <unistd.h>

#include <filesystem>
#include <iomanip>
#include <iostream>

#include "backends.h"
#include "par/par.h"
#include "sample_calls.h"

namespace parctl {
namespace {

Json environment() {
    Json variables = Json::object();
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string variable = *entry;
        const size_t equals = variable.find('=');
        if (variable.starts_with("PAR_") || variable.starts_with("OMP_"))
            variables[variable.substr(0, equals)] = variable.substr(equals + 1);
    }
    return variables;
}

void print_backend(const Json& backend) {
    const std::string indent(14, ' ');
    std::cout << "  " << std::left << std::setw(11) << backend.value("name", "") << ' '
              << backend.value("state", "");
    if (backend["state"] == "usable") {
        if (backend.contains("threads"))
            std::cout << ", " << backend["threads"] << (backend["threads"] == 1 ? " thread, " : " threads, ")
                      << backend.value("instruction_set", "");
        std::cout << ", priority " << backend["priority"] << ", supplies";
        for (const Json& part : backend["parts"]) std::cout << ' ' << part.get<std::string>();
    }
    std::cout << '\n';
    if (!backend.value("file", "").empty()) {
        std::cout << indent << backend.value("file", "")
                  << (backend.value("version", "").empty() ? "" : ", version " + backend.value("version", ""))
                  << '\n';
    }
    for (const Json& note : backend.value("notes", Json::array()))
        std::cout << indent << note.get<std::string>() << '\n';
    size_t number = 0;
    for (const Json& device : backend.value("devices", Json::array()))
        std::cout << indent << "device " << number++ << ": " << device.get<std::string>() << '\n';
    if (backend.contains("reason"))
        std::cout << indent << "why: " << backend.value("reason", "") << '\n'
                  << indent << "to fix it: " << backend.value("remedy", "") << '\n';
}

std::string remark_on_folder(const std::string& folder) {
    std::error_code error;
    if (std::filesystem::exists(folder, error)) return "";
    return error ? " (" + error.message() + ")" : " (does not exist)";
}

void print_text(const Json& report) {
    std::cout << "libpar " << par_version() << "\n\nSearch path\n";
    for (const std::string& folder : report["search_path"].get<std::vector<std::string>>())
        std::cout << "  " << folder << remark_on_folder(folder) << '\n';
    std::cout << "\nBackends\n";
    for (const Json& backend : report["backends"]) print_backend(backend);
    std::cout << "\nEnvironment\n"
              << (report["environment"].empty() ? "  no PAR_* or OMP_* variable is set\n" : "");
    for (const auto& [name, value] : report["environment"].items())
        std::cout << "  " << name << '=' << value.get<std::string>() << '\n';
    std::cout << "\nWhere calls go\n";
    for (const Json& call : report["calls"]) {
        std::cout << "  " << std::left << std::setw(20) << call.value("call", "");
        std::cout << (call.contains("error") ? "FAILS: " + call.value("error", "")
                                             : call.value("where", "") + ": " + call.value("why", ""))
                  << (call.value("how", "host") == "host" ? "" : " [" + call.value("how", "") + "]") << '\n';
        for (const Json& why : call.value("passed_over", Json::array()))
            std::cout << std::string(24, ' ') << '(' << why.get<std::string>() << ")\n";
    }
    for (const Json& warning : report["warnings"])
        std::cout << "  warning: " << warning.get<std::string>() << '\n';
}

}  // namespace

ExitCode info(const CommonOptions& common) {
    Json report{{"version", par_version()},     {"search_path", Json::array()}, {"backends", Json::array()},
                {"environment", environment()}, {"calls", Json::array()},       {"warnings", Json::array()}};
    while (const char* folder = par_plugin_folder(report["search_path"].size()))
        report["search_path"].push_back(folder);
    bool crashed = false;
    for (const std::string& name : all_backend_names()) {
        report["backends"].push_back(inspect_backend(name, common, Depth::kCompiler));
        crashed = crashed || report["backends"].back()["state"] == "crashed";
    }

    std::string running;
    bool fails = false;
    const std::string grief = run_in_child(common.timeout, make_sample_calls, [&](const Json& message) {
        running = message.value("starting", running);
        fails = fails || message.contains("error");
        if (message.contains("call")) report["calls"].push_back(message);
        if (message.contains("warning")) report["warnings"].push_back(message["warning"]);
    });
    if (!grief.empty()) report["calls"].push_back({{"call", running}, {"error", "the program " + grief}});

    if (common.json) {
        print_json(report);
    } else {
        print_text(report);
    }
    if (crashed || !grief.empty()) return kFailure;
    return fails || !report["warnings"].empty() ? kUnusable : kSuccess;
}

}  // namespace parctl
