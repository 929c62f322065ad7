// Enumerates the OpenCL devices, and defines the plugin's entry point.
#include <CL/cl_ext.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "driver.h"
#include "gpu/llvm_users.h"
#include "gpu/plugin.h"
#include "process_guards.h"

namespace gpu::opencl {
namespace {

namespace fs = std::filesystem;

OpenclDriver& driver_of(uint32_t device) { return static_cast<OpenclDriver&>(gpu::driver_of(device)); }

// The ICD loader loads every listed driver, so a listed PoCL is loaded even if it is never used.
bool would_listed_pocl_abort() {
    const auto would_abort = [](const fs::path& path) {
        std::error_code ignored;
        std::string library = path;
        if (path.extension() == ".icd" && fs::is_regular_file(path, ignored))
            std::getline(std::ifstream(path), library);
        const fs::path file = library;
        return file.filename().string().find("pocl") != std::string::npos &&
               would_pocl_abort(file.parent_path());
    };
    const auto setting = [](const char* name, const std::string& otherwise) {
        const char* value = std::getenv(name);
        return value != nullptr && *value != '\0' ? value : otherwise;
    };
    const fs::path vendors = setting("OCL_ICD_VENDORS", setting("OPENCL_VENDOR_PATH", "/etc/OpenCL/vendors"));
    std::error_code error;
    for (fs::directory_iterator file(vendors, error), end; !error && file != end; file.increment(error)) {
        if (would_abort(file->path())) return true;
    }
    std::istringstream libraries(setting("OCL_ICD_FILENAMES", ""));
    for (std::string library; std::getline(libraries, library, ':');) {
        if (would_abort(library)) return true;
    }
    return would_abort(vendors);
}

// Returns the GPUs first, and otherwise keeps OpenCL's order.
std::vector<cl_device_id> list_devices() {
    cl_uint count = 0;
    const cl_int error = clGetPlatformIDs(0, nullptr, &count);
    if (error == CL_PLATFORM_NOT_FOUND_KHR)
        throw Failure(PAR_ERROR_UNAVAILABLE, "no OpenCL driver is installed");
    check(error, "looking for drivers");
    std::vector<cl_platform_id> platforms(count);
    if (count != 0) check(clGetPlatformIDs(count, platforms.data(), nullptr), "looking for drivers");

    std::vector<cl_device_id> devices;
    for (cl_platform_id platform : platforms) {
        // A platform whose hardware is absent fails here, and the others may still work.
        if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS) continue;
        std::vector<cl_device_id> own(count);
        if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, own.data(), nullptr) == CL_SUCCESS)
            devices.insert(devices.end(), own.begin(), own.end());
    }
    std::ranges::stable_partition(devices, [](cl_device_id device) {
        return (device_info<cl_device_type>(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0;
    });
    return devices;
}

std::vector<std::unique_ptr<Driver>> open_devices() {
    if (would_listed_pocl_abort()) throw Failure(PAR_ERROR_UNAVAILABLE, kLlvmConflict);
    const SignalHandlerGuard signals;
    std::vector<std::unique_ptr<Driver>> opened;
    for (cl_device_id device : list_devices()) opened.push_back(std::make_unique<OpenclDriver>(device));
    return opened;
}

uint32_t locate(const void* data, size_t bytes, uint32_t /*preferred*/) {
    for (uint32_t device = 0; device < device_count(); ++device) {
        if (driver_of(device).owns(data, bytes)) return device;
    }
    throw Failure(PAR_ERROR_ARGUMENT,
                  "it has an OpenCL context of its own, so only memory from par_alloc is");
}

// A negative priority means that the backend is used only when it is named.
constexpr int32_t kPriority = -1;
constexpr Vendor kVendor{"opencl", open_devices, [] { return 0U; }, locate};

}  // namespace
}  // namespace gpu::opencl

const par_plugin* par_plugin_entry(const par_core* core) {
    return gpu::plugin_for(gpu::opencl::kVendor, gpu::opencl::kPriority, core);
}
