// OpenCL's calls, with failures as exceptions and objects that release themselves.
#pragma once

#include <CL/cl.h>

#include <memory>
#include <string>

#include "gpu/failure.h"

namespace gpu::opencl {

void check(cl_int error, const char* call);

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int (*)(Handle)>;

// Zero if the device does not know the question, as an older one may not.
template <class T>
T device_info(cl_device_id device, cl_device_info question) {
    T answer{};
    return clGetDeviceInfo(device, question, sizeof answer, &answer, nullptr) == CL_SUCCESS ? answer : T{};
}

// ask(size, text, needed size) is the tail of one of OpenCL's clGet...Info.
template <class Ask>
std::string text_from(const Ask& ask) {
    size_t size = 0;
    if (ask(0, nullptr, &size) != CL_SUCCESS) return "";
    std::string text(size + 1, '\0');
    ask(size, text.data(), nullptr);
    return text.substr(0, text.find('\0'));
}

inline std::string device_text(cl_device_id device, cl_device_info question) {
    return text_from([&](size_t size, char* text, size_t* needed) {
        return clGetDeviceInfo(device, question, size, text, needed);
    });
}

std::string platform_version(cl_device_id device);

}  // namespace gpu::opencl
