// A context's settings. Its options override the environment, which overrides the defaults.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/runtime/instruction_set.h"
#include "host/runtime/tuning.h"
#include "par/context.h"

namespace libpar {

using host::kMostThreads;

// One entry of a preference list, such as "hip:1".
struct Choice {
    std::string name;
    std::optional<uint32_t> device;

    bool is_wildcard() const { return name == "auto" || name == "host"; }
};

struct Preferences {
    std::string source;           // the variable or option and its value, for messages
    std::vector<Choice> choices;  // empty if unset
    bool is_from_code = false;
};

struct Settings {
    Preferences backend;
    Preferences host_backend;
    Preferences host_hint;  // its first usable host backend is used if `host_backend` names none
    uint32_t threads = 0;   // 0 leaves it to the backend
    host::InstructionSet instruction_set = host::InstructionSet::kBaseline;
    bool strict = false;
    bool deterministic = false;
    bool asynchronous = false;
    bool only_checks = false;
    void* stream = nullptr;
    std::optional<par_allocator> allocator{};
    size_t scratch_limit = 0;  // 0 leaves it to the scratch pool
};

// An invalid value gives a warning and the default, or in strict mode PAR_ERROR_ARGUMENT.
Settings read_settings(const par_options& options);

}  // namespace libpar
