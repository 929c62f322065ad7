// Devices and errors.
#include <array>
#include <cstdio>
#include <utility>

#include "machine.h"

namespace emulation {
namespace {

unsigned registered_wavefront_size = 0;

}  // namespace

std::mutex& machine_mutex() {
    static std::mutex mutex;
    return mutex;
}

int& current_device() {
    thread_local int device = 0;
    return device;
}

hipError_t& last_error() {
    thread_local hipError_t error = hipSuccess;
    return error;
}

bool& has_faulted(int device) {
    static std::array<bool, kDevices> faulted{};
    return faulted.at(device);
}

unsigned& resets_of(int device) {
    static std::array<unsigned, kDevices> resets{};
    return resets.at(device);
}

unsigned wavefront_size() { return registered_wavefront_size; }

bool register_wavefront_size(unsigned size) {
    registered_wavefront_size = size;
    return true;
}

}  // namespace emulation

using namespace emulation;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): HIP's are in another style
hipError_t hipGetDeviceCount(int* count) {
    *count = kDevices;
    return hipSuccess;
}

hipError_t hipGetDevice(int* device) {
    *device = current_device();
    return hipSuccess;
}

hipError_t hipSetDevice(int device) {
    return api_call([&] {
        if (device < 0 || device >= kDevices) return hipErrorInvalidDevice;
        current_device() = device;
        return hipSuccess;
    });
}

hipError_t hipDeviceReset() {
    return api_call([] {
        destroy_streams_of(current_device());
        free_all_of(current_device());
        ++resets_of(current_device());
        has_faulted(current_device()) = false;
        return hipSuccess;
    });
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int device) {
    const std::string& chosen = control().architectures[device];
    const char* compiled = wavefront_size() == 64 ? "gfx90a:sramecc+:xnack-" : "gfx1030";
    *properties = {};
    std::snprintf(properties->name, sizeof properties->name, "host emulation of HIP, wavefront size %u",
                  wavefront_size());
    std::snprintf(properties->gcnArchName, sizeof properties->gcnArchName, "%s",
                  chosen.empty() ? compiled : chosen.c_str());
    properties->integrated = control().is_integrated[device] ? 1 : 0;
    properties->pageableMemoryAccess = control().can_use_pageable_memory ? 1 : 0;
    properties->warpSize = static_cast<int>(wavefront_size());
    return hipSuccess;
}

// Memory as fast as a mid-range card's, so that `auto` has a choice to make.
hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int device) {
    return api_call([&] {
        if (attribute != hipDeviceAttributeMemoryClockRate && attribute != hipDeviceAttributeMemoryBusWidth)
            return hipErrorInvalidValue;
        *value =
            attribute == hipDeviceAttributeMemoryClockRate ? 1'000'000 : control().memory_bus_bits[device];
        return hipSuccess;
    });
}

hipError_t hipFuncGetAttributes(hipFuncAttributes* /*attributes*/, const void* /*kernel*/) {
    return device_call([] { return control().has_kernels ? hipSuccess : hipErrorNoBinaryForGpu; });
}

hipError_t hipGetLastError() { return std::exchange(last_error(), hipSuccess); }

const char* hipGetErrorName(hipError_t error) {
    switch (error) {
        case hipErrorOutOfMemory: return "hipErrorOutOfMemory";
        case hipErrorIllegalAddress: return "hipErrorIllegalAddress";
        case hipErrorInvalidHandle: return "hipErrorInvalidHandle";
        case hipErrorInvalidImage: return "hipErrorInvalidImage";
        case hipErrorInvalidValue: return "hipErrorInvalidValue";
        case hipErrorLaunchOutOfResources: return "hipErrorLaunchOutOfResources";
        case hipErrorNoBinaryForGpu: return "hipErrorNoBinaryForGpu";
        default: return "hipErrorUnknown";
    }
}

const char* hipGetErrorString(hipError_t error) { return hipGetErrorName(error); }
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
