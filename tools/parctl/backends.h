#pragma once

#include <set>

#include "child.h"
#include "commands.h"

namespace parctl {

enum class Depth : uint8_t { kProbe, kCompiler };

// Looks at the backend in a child process. Its "state" is "usable", "unusable", "not installed" or "crashed".
Json inspect_backend(const std::string& name, const CommonOptions& common, Depth depth);

std::vector<std::string> all_backend_names();

struct Selection {
    std::vector<std::string> usable;
    std::set<std::string> with_algorithms;
    Json problems = Json::array();  // as from inspect_backend
    ExitCode exit_code = kSuccess;
};

// Those of `named` that are usable. With no names, all that are.
// Unless the output is JSON, this prints the problems.
Selection select_backends(const std::vector<std::string>& named, const CommonOptions& common);

}  // namespace parctl
