#pragma once

#include <string>
#include <vector>

#include "par/log.h"

namespace tests {

// Collects the log's lines while it lives.
class LogLines {
public:
    explicit LogLines(par_log_level level = PAR_LOG_WARN) {
        par_set_log_level(level);
        par_set_log_sink(
            [](void* user, par_log_level, const char* message) {
                static_cast<LogLines*>(user)->lines.emplace_back(message);
            },
            this);
    }
    LogLines(const LogLines&) = delete;
    LogLines& operator=(const LogLines&) = delete;
    ~LogLines() {
        par_set_log_sink(nullptr, nullptr);
        par_set_log_level(PAR_LOG_WARN);
    }

    std::vector<std::string> lines;
};

}  // namespace tests
