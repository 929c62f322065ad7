#pragma once

#include <dlfcn.h>

#include <cstdlib>
#include <stdexcept>
#include <string>

#include "conformance/subject.h"
#include "plugins/device_control.h"

namespace tests {

// `name` is a build of plugins/device.cpp. This does not make libpar open the plugin.
inline DeviceControl& control_of(const std::string& name, const std::string& folder = "devices") {
    void* plugin = dlopen((PAR_TEST_PLUGINS "/" + folder + "/" + name + ".so").c_str(), RTLD_NOW);
    if (plugin == nullptr) throw std::runtime_error(dlerror());
    return *reinterpret_cast<decltype(&test_device_control)>(dlsym(plugin, "test_device_control"))();
}

inline DeviceControl& fresh_control() {
    DeviceControl& control = control_of("testdev");
    return control = {.live_allocations = control.live_allocations};
}

}  // namespace tests
