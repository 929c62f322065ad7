#pragma once

#include <iostream>
#include <nlohmann/json.hpp>

namespace parctl {

using Json = nlohmann::ordered_json;

// Bytes that are not UTF-8, as paths and plugins' messages may have, are replaced.
inline std::string dump(const Json& json, int indent = -1) {
    return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

// A command's whole output under --json.
inline void print_json(const Json& report) { std::cout << dump(report, 2) << '\n'; }

}  // namespace parctl
