// Helpers for the OpenCL API: errors as exceptions, RAII handles and device queries.
#pragma once

#include <CL/cl.h>

#include <memory>
#include <string>

#include "gpu/failure.h"

namespace gpu::opencl {

void check(cl_int error, const char* call);

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int (*)(Handle)>;

// Returns zero if the device does not support the query, as an older one may not.
template <class T>
T device_info(cl_device_id device, cl_device_info query) {
    T answer{};
    return clGetDeviceInfo(device, query, sizeof answer, &answer, nullptr) == CL_SUCCESS ? answer : T{};
}

// Reads a string property. ask(size, text, needed size) forwards to the last arguments of a clGet*Info call.
template <class Ask>
std::string text_from(const Ask& ask) {
    size_t size = 0;
    if (ask(0, nullptr, &size) != CL_SUCCESS) return "";
    std::string text(size + 1, '\0');
    ask(size, text.data(), nullptr);
    return text.substr(0, text.find('\0'));
}

inline std::string device_text(cl_device_id device, cl_device_info query) {
    return text_from([&](size_t size, char* text, size_t* needed) {
        return clGetDeviceInfo(device, query, size, text, needed);
    });
}

std::string platform_version(cl_device_id device);

}  // namespace gpu::opencl
