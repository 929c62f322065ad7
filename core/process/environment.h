// Reads environment variables. A value loses its surrounding spaces, and an unset variable is empty.
#pragma once

#include <cstdlib>
#include <optional>
#include <string_view>

#include "support/text.h"

namespace libpar {

inline std::string_view environment_value(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? trim(value) : std::string_view();
}

// For variables that name places to load code from, which a setuid program must ignore.
inline std::string_view trusted_environment_value(const char* name) {
    const char* value = secure_getenv(name);
    return value != nullptr ? trim(value) : std::string_view();
}

inline constexpr std::string_view kSwitchWords = "1, true, on, yes, 0, false, off or no";
std::optional<bool> parse_switch(std::string_view text);

// A path from an env file or a service's unit has been through no shell. So this drops quotes around it, and
// expands a leading ~ or $HOME. If it starts with anything else for a shell, it warns and gives "".
std::string expanded_path(const char* variable, std::string_view path);

}  // namespace libpar
