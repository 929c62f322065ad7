// The log, which goes to stderr or to the program's sink.
#pragma once

#include <optional>
#include <string_view>

#include "par/log.h"
#include "support/text.h"

namespace libpar {

inline constexpr std::string_view kLogLevelChoices = "off, error, warn, info, debug";

std::optional<par_log_level> parse_log_level(std::string_view text);

bool logs(par_log_level level) noexcept;
void set_log_level(par_log_level level);
void set_log_sink(par_log_fn sink, void* user);

// A line that cannot be written is dropped: logging never fails a call.
void log_line(par_log_level level, std::string_view message) noexcept;

// Logs a warning unless this process has logged one on the same topic.
void warn_once(std::string_view topic, std::string_view message) noexcept;
inline void warn_once(std::string_view message) noexcept { warn_once(message, message); }

template <class... Parts>
void log(par_log_level level, const Parts&... parts) {
    if (logs(level)) log_line(level, concat(parts...));
}

}  // namespace libpar
