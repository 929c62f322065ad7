#include "process/environment.h"

#include "process/log.h"

namespace libpar {

std::optional<bool> parse_switch(std::string_view text) {
    const std::string word = lower_case(text);
    if (word == "1" || word == "true" || word == "on" || word == "yes") return true;
    if (word == "0" || word == "false" || word == "off" || word == "no") return false;
    return std::nullopt;
}

std::string expanded_path(const char* variable, std::string_view path) {
    // Quotes may be around a whole list of paths, so they need not pair.
    if (path.starts_with('"') || path.starts_with('\'')) path.remove_prefix(1);
    if (path.ends_with('"') || path.ends_with('\'')) path.remove_suffix(1);
    if (!path.starts_with('~') && !path.starts_with('$')) return std::string(path);

    const std::string_view first = path.substr(0, path.find('/'));
    const bool means_home = first == "~" || first == "$HOME" || first == "${HOME}";
    const std::string_view home = trusted_environment_value("HOME");
    if (means_home && !home.empty()) return concat(home, path.substr(first.size()));
    warn_once(concat(
        variable, " has ", in_quotes(path), ", which is ignored: ",
        means_home ? "HOME is not set" : "no shell has expanded it, and libpar expands only ~ and $HOME"));
    return "";
}

}  // namespace libpar
