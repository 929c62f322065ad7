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

void check(cl_int error, const char* call) {
    if (error != CL_SUCCESS) throw Failure(PAR_ERROR_DEVICE, std::string(call) + " gave " + name_of(error));
}

void check_allocation(cl_int error, const char* call) {
    if (error == CL_MEM_OBJECT_ALLOCATION_FAILURE || error == CL_OUT_OF_HOST_MEMORY)
        throw Failure(PAR_ERROR_MEMORY, std::string(call) + " gave " + name_of(error));
    check(error, call);
}

}  // namespace gpu::opencl
