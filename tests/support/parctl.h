#pragma once

#include <nlohmann/json.hpp>

#include "support/process.h"

namespace tests {

struct Report {
    int status;
    nlohmann::json json;
};

inline Finished parctl(std::vector<std::string> arguments, const std::vector<std::string>& environment = {}) {
    arguments.insert(arguments.begin(), PAR_BIN "/parctl");
    return run(arguments, environment);
}

inline Report parctl_json(std::vector<std::string> arguments,
                          const std::vector<std::string>& environment = {}) {
    arguments.emplace_back("--json");
    const Finished finished = parctl(arguments, environment);
    return {finished.status, nlohmann::json::parse(finished.out)};
}

// The entry of the list that has this value for the key.
inline nlohmann::json entry_with(const nlohmann::json& list, const std::string& key,
                                 const std::string& value) {
    for (const nlohmann::json& entry : list) {
        if (entry[key] == value) return entry;
    }
    throw std::runtime_error("no entry has " + key + " " + value + " in " + list.dump());
}

}  // namespace tests
