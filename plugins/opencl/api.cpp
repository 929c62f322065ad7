#include "api.h"

namespace gpu::opencl {
namespace {

std::string name_of(cl_int error) {
    switch (error) {
        case CL_DEVICE_NOT_AVAILABLE: return "CL_DEVICE_NOT_AVAILABLE";
        case CL_MEM_OBJECT_ALLOCATION_FAILURE: return "CL_MEM_OBJECT_ALLOCATION_FAILURE";
        case CL_OUT_OF_RESOURCES: return "CL_OUT_OF_RESOURCES";
        case CL_OUT_OF_HOST_MEMORY: return "CL_OUT_OF_HOST_MEMORY";
        case CL_BUILD_PROGRAM_FAILURE: return "CL_BUILD_PROGRAM_FAILURE";
        case CL_INVALID_BINARY: return "CL_INVALID_BINARY";
        case CL_INVALID_COMMAND_QUEUE: return "CL_INVALID_COMMAND_QUEUE";
        case CL_INVALID_WORK_GROUP_SIZE: return "CL_INVALID_WORK_GROUP_SIZE";
        default: return "OpenCL error " + std::to_string(error);
    }
}

}  // namespace

// Even a kernel launch can run out of memory, since a driver may commit memory lazily.
void check(cl_int error, const char* call) {
    if (error == CL_SUCCESS) return;
    const bool is_full = error == CL_MEM_OBJECT_ALLOCATION_FAILURE || error == CL_OUT_OF_HOST_MEMORY;
    throw Failure(is_full ? PAR_ERROR_MEMORY : PAR_ERROR_DEVICE,
                  std::string(call) + " gave " + name_of(error));
}

std::string platform_version(cl_device_id device) {
    cl_platform_id platform = nullptr;
    clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(void*), static_cast<void*>(&platform), nullptr);
    return text_from([&](size_t size, char* text, size_t* needed) {
        return clGetPlatformInfo(platform, CL_PLATFORM_VERSION, size, text, needed);
    });
}

}  // namespace gpu::opencl
