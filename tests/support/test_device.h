#pragma once

#include <dlfcn.h>

#include <cstdlib>
#include <stdexcept>
#include <string>
#include <vector>

#include "conformance/subject.h"
#include "plugins/device_control.h"

namespace tests {

// `name` is testdev or baredev. This does not make libpar open the plugin.
inline DeviceControl& control_of(const std::string& name) {
    void* plugin = dlopen((PAR_TEST_PLUGINS "/devices/" + name + ".so").c_str(), RTLD_NOW);
    if (plugin == nullptr) throw std::runtime_error(dlerror());
    return *reinterpret_cast<decltype(&test_device_control)>(dlsym(plugin, "test_device_control"))();
}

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
