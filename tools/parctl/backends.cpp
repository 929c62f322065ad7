#include "backends.h"

#include <iostream>

#include "conformance/operators.h"
#include "conformance/subject.h"

namespace parctl {
namespace {

Json describe(const std::string& name) {
    const par_backend_info info = conformance::describe_backend(name);
    Json backend{{"name", name},
                 {"state", "usable"},
                 {"file", info.file},
                 {"version", info.version},
                 {"priority", info.priority}};
    if (info.reason != nullptr) {
        backend.update({{"state", *info.file == '\0' ? "not installed" : "unusable"},
                        {"reason", info.reason},
                        {"remedy", info.remedy}});
        return backend;
    }
    // A strict context fails if there is no device of that number.
    if (name.find(':') != std::string::npos) {
        const par_options options{.backend = name.c_str(), .host_backend = "builtin", .strict = PAR_ON};
        conformance::describe(conformance::create_context(options).get());
    }
    backend["parts"] = Json::array();
    for (const auto& [flag, part] : {std::pair{PAR_PART_EXECUTOR, "executor"},
                                     {PAR_PART_MEMORY, "memory"},
                                     {PAR_PART_ALGORITHMS, "algorithms"}}) {
        if ((info.parts & flag) != 0) backend["parts"].push_back(part);
    }
    if (info.threads != 0) {
        const auto context =
            conformance::create_context({.backend = "builtin", .host_backend = "builtin", .strict = PAR_OFF});
        backend.update({{"threads", info.threads},
                        {"instruction_set", conformance::describe(context.get()).instruction_set}});
    }
    if (info.device_count != 0)
        backend["devices"] =
            std::vector<std::string>(info.device_names, info.device_names + info.device_count);
    return backend;
}

// A device plugin looks for its run-time compiler at the first expression. Returns why it is declined, or "".
std::string try_expression(const std::string& name) {
    const auto context =
        conformance::create_context({.backend = name.c_str(), .host_backend = "builtin", .strict = PAR_ON});
    int32_t number = 1;
    const par_array array = par_host_array(&number, 1, PAR_I32);
    const par_status status =
        par_transform(context.get(), &array, 1, array, conformance::parse("(x) => x * x + 1").get());
    return status == PAR_OK ? "" : par_last_error();
}

}  // namespace

Json inspect_backend(const std::string& name, const CommonOptions& common, Depth depth) {
    Json backend{{"name", name}};
    const auto look = [&](const Send& send) {
        // A plugin logs which of the vendor's libraries it has found, after its own name.
        std::vector<std::string> lines;
        par_set_log_sink(
            [](void* user, par_log_level /*level*/, const char* line) {
                static_cast<std::vector<std::string>*>(user)->emplace_back(line);
            },
            &lines);
        par_set_log_level(PAR_LOG_INFO);
        try {
            Json described = describe(name);
            if (depth == Depth::kCompiler && described.contains("devices") &&
                described["parts"].back() == "algorithms") {
                if (const std::string why = try_expression(name); !why.empty())
                    lines.push_back(name + ": runs no expressions: " + why);
            }
            for (const std::string& line : lines) {
                if (line.starts_with(name + ": ")) described["notes"].push_back(line.substr(name.size() + 2));
            }
            send(described);
        } catch (const std::runtime_error& error) {
            send({{"name", name},
                  {"state", "unusable"},
                  {"reason", error.what()},
                  {"remedy", "run parctl info to see the backends and devices"}});
        }
        par_set_log_level(PAR_LOG_OFF);
    };
    const std::string grief =
        run_in_child(common.timeout, look, [&](const Json& message) { backend = message; });
    if (!grief.empty()) {
        backend.update(
            {{"state", "crashed"},
             {"reason", "it " + grief},
             {"remedy",
              "remove " + name + ".so from the search path: a program that opens it ends the same way"}});
    }
    return backend;
}

std::vector<std::string> all_backend_names() {
    std::vector<std::string> names;
    while (const char* name = par_backend_name(names.size())) names.emplace_back(name);
    return names;
}

Selection select_backends(const std::vector<std::string>& named, const CommonOptions& common) {
    Selection selection;
    for (const std::string& name : named.empty() ? all_backend_names() : named) {
        const Json backend = inspect_backend(name, common, Depth::kProbe);
        if (backend["state"] == "usable") {
            if (backend["parts"].back() == "algorithms") selection.with_algorithms.insert(name);
            // The core's own algorithms on one thread are what cpp runs.
            if (!named.empty() || name != "builtin" || selection.usable.empty())
                selection.usable.push_back(name);
            continue;
        }
        if (named.empty() && backend["state"] == "not installed") continue;
        selection.problems.push_back(backend);
        if (backend["state"] == "crashed") selection.exit_code = kFailure;
        if (!named.empty() && selection.exit_code == kSuccess) selection.exit_code = kUnusable;
        if (common.json) continue;
        std::cout << name << " cannot be used: " << backend.value("reason", "")
                  << "\n  to fix it: " << backend.value("remedy", "") << "\n\n";
    }
    return selection;
}

}  // namespace parctl
