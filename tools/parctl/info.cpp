#include <unistd.h>

#include <filesystem>
#include <iomanip>
#include <iostream>

#include "backends.h"
#include "conformance/patterns.h"
#include "conformance/subject.h"

namespace parctl {
namespace {

constexpr size_t kLarge = 10'000'000;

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

// Really makes the calls, since a plugin may decline one or be chosen by cost.
void try_calls(const Send& send) {
    struct Log {
        const Send& send;
        std::string last_call{};
        std::vector<std::string> passed_over{};
    } log{send};
    const par_log_fn sink = [](void* user, par_log_level level, const char* message) {
        Log& own = *static_cast<Log*>(user);
        const std::string line = message;
        if (level == PAR_LOG_DEBUG && line.starts_with("par_")) {
            // "par_<call> of <size> on <where>: <why>", or "par_<call>: <why a backend is passed over>"
            if (line.find(" on ") < line.find(':')) {
                own.last_call = line;
            } else {
                own.passed_over.push_back(line.substr(line.find(':') + 2));
            }
        }
        if (level <= PAR_LOG_WARN) own.send({{"warning", message}});
    };
    par_set_log_sink(sink, &log);
    par_set_log_level(PAR_LOG_DEBUG);

    const auto attempt = [&](const char* call, const std::function<par_status()>& make) {
        send({{"starting", call}});
        log.passed_over.clear();
        if (make() != PAR_OK) return send({{"call", call}, {"error", par_last_error()}});
        const std::string& line = log.last_call;
        const size_t where = line.find(" on ") + 4;
        const size_t why = line.find(": ", where);
        send({{"call", call},
              {"backend", par_last_backend()},
              {"where", line.substr(where, why - where)},
              {"why", line.substr(why + 2)},
              {"passed_over", log.passed_over}});
    };
    const conformance::Column keys = generate(PAR_U32, kLarge, conformance::Pattern::kRandomBits, 1);
    const par_array large = par_host_array(keys.at(0), keys.size, keys.type);
    uint32_t total = 0;
    attempt("sort of 10 keys", [&] { return par_sort(nullptr, par_slice(large, 0, 10), PAR_ASCENDING); });
    attempt("sort of 1e7 keys", [&] { return par_sort(nullptr, large, PAR_ASCENDING); });
    attempt("sum of 1e7 numbers",
            [&] { return par_reduce(nullptr, large, par_host_array(&total, 1, PAR_U32), PAR_SUM, nullptr); });
    attempt("host callback", [] {
        return par_parallel_for(
            nullptr, 1, 0, [](void*, size_t, size_t) { return 0; }, nullptr);
    });

    send({{"starting", "par_alloc"}});
    par_device_info device{.struct_size = sizeof device};
    if (par_context_device(nullptr, &device) != PAR_OK) {
        send({{"call", "par_alloc"}, {"error", par_last_error()}});
    } else if (device.backend == nullptr) {
        send({{"call", "par_alloc"}, {"where", "host memory"}, {"why", "the context has no device"}});
    } else {
        send({{"call", "par_alloc"},
              {"backend", device.backend},
              {"where", device.backend + (":" + std::to_string(device.index))},
              {"why", "the context's device"}});
    }
    par_set_log_sink(nullptr, nullptr);
    par_set_log_level(PAR_LOG_OFF);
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
    size_t number = 0;
    for (const Json& device : backend.value("devices", Json::array()))
        std::cout << indent << "device " << number++ << ": " << device.get<std::string>() << '\n';
    if (backend.contains("reason"))
        std::cout << indent << "why: " << backend.value("reason", "") << '\n'
                  << indent << "to fix it: " << backend.value("remedy", "") << '\n';
}

void print_text(const Json& report) {
    std::cout << "libpar " << par_version() << "\n\nSearch path\n";
    for (const Json& folder : report["search_path"])
        std::cout << "  " << folder.get<std::string>()
                  << (std::filesystem::exists(folder.get<std::string>()) ? "\n" : " (does not exist)\n");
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
                  << '\n';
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
        report["backends"].push_back(inspect_backend(name, common));
        crashed = crashed || report["backends"].back()["state"] == "crashed";
    }

    std::string running;
    bool fails = false;
    const std::string grief = run_in_child(common.timeout, try_calls, [&](const Json& message) {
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
