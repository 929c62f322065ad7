#include "capabilities.h"

#include <algorithm>
#include <bit>

#include "process_guards.h"

namespace gpu::opencl {
namespace {

constexpr size_t kLargestGroup = 256;
// radix_sort.cl sums its counters in rows of this many.
constexpr size_t kSmallestGroup = 16;
// The standard requires this much local memory of all but embedded devices, and the kernels need no more.
constexpr cl_ulong kLocalBytes = 32 << 10;
// OpenCL does not report memory bandwidth. It matters only under `auto`, which never chooses opencl.
constexpr double kBytesPerSecond = 5e10;
// Some drivers need a kernel launch to have fewer than 2^31 threads.
constexpr size_t kMostGroups = size_t{1} << 22;

std::string problem_of(cl_device_id device, size_t group_size) {
    const auto says = [&](cl_device_info query) { return device_info<cl_bool>(device, query) != CL_FALSE; };
    const auto memory = device_info<cl_device_svm_capabilities>(device, CL_DEVICE_SVM_CAPABILITIES);
    if (!says(CL_DEVICE_AVAILABLE)) return "it is not available";
    if ((memory & CL_DEVICE_SVM_COARSE_GRAIN_BUFFER) == 0) return "it lacks shared virtual memory";
    if (!says(CL_DEVICE_COMPILER_AVAILABLE)) return "its driver has no compiler";
    if (device_text(device, CL_DEVICE_PROFILE) != "FULL_PROFILE" &&
        device_text(device, CL_DEVICE_EXTENSIONS).find("cles_khr_int64") == std::string::npos)
        return "it lacks 64-bit integers";
    if (device_info<cl_uint>(device, CL_DEVICE_ADDRESS_BITS) != 8 * sizeof(void*) ||
        !says(CL_DEVICE_ENDIAN_LITTLE))
        return "its addresses or byte order are not the host's";
    if (is_pocl(device) && !has_linker()) return "PoCL needs ld, which is not on the PATH";
    if (group_size < kSmallestGroup) return "its work-groups have fewer than 16 threads";
    if (device_info<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE) < kLocalBytes)
        return "it has less than 32 KiB of local memory";
    return "";
}

void require(bool is_there, const char* feature) {
    if (!is_there) throw Failure(PAR_ERROR_UNSUPPORTED, std::string("the device lacks ") + feature);
}

}  // namespace

DeviceTraits traits_of(cl_device_id device) {
    const size_t group_size =
        std::bit_floor(std::min(device_info<size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE), kLargestGroup));
    return {device_text(device, CL_DEVICE_NAME),
            problem_of(device, group_size),
            kBytesPerSecond,
            group_size,
            kMostGroups,
            device_info<size_t>(device, CL_DEVICE_MAX_PARAMETER_SIZE) / sizeof(uint64_t)};
}

FloatFeatures::FloatFeatures(cl_device_id device) {
    constexpr cl_device_fp_config kFull = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST;
    const auto f32 = device_info<cl_device_fp_config>(device, CL_DEVICE_SINGLE_FP_CONFIG);
    has_f64 = (device_info<cl_device_fp_config>(device, CL_DEVICE_DOUBLE_FP_CONFIG) & kFull) == kFull;
    has_full_f32 = (f32 & kFull) == kFull;
    rounds_f32_division = (f32 & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
}

// Sorts always pass, since they have no operators and compare floats by their bits.
void FloatFeatures::require_support(uint64_t uses) const {
    if ((uses & PAR_USES_F64) != 0) require(has_f64, "f64");
    if ((uses & PAR_USES_F32) != 0) require(has_full_f32, "f32 denormals, infinities or rounding to nearest");
    if ((uses & PAR_USES_F32_DIVISION) != 0)
        require(rounds_f32_division, "correctly rounded f32 division and square roots");
}

}  // namespace gpu::opencl
