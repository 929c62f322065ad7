// Implements gpu/vendor/vendor.h for CUDA.
#include "gpu/vendor/vendor.h"

#include <cuda.h>
#include <dlfcn.h>

#include <array>
#include <bit>

#include "architectures.h"

namespace gpu::vendor {
namespace {

// The CUDA driver API, loaded with dlopen. The runtime API cannot load modules before CUDA 12.8, and cannot
// leave a thread without a current context.
class DriverApi {
    void* library_ = open();

    static void* open() {
        void* library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
        if (library == nullptr)
            throw Failure(PAR_ERROR_UNAVAILABLE, std::string("there is no NVIDIA driver: ") + dlerror());
        return library;
    }

    template <class Function>
    Function* find(const char* name) const {
        void* symbol = dlsym(library_, name);
        if (symbol == nullptr)
            throw Failure(PAR_ERROR_UNAVAILABLE, std::string("the NVIDIA driver lacks ") + name);
        return reinterpret_cast<Function*>(symbol);
    }

public:
// Each function is declared with the signature that its unversioned symbol has in every driver.
#define PAR_DRIVER_CALL(name, ...) CUresult (*const name)(__VA_ARGS__) = find<CUresult(__VA_ARGS__)>(#name)
    PAR_DRIVER_CALL(cuCtxGetCurrent, CUcontext*);
    PAR_DRIVER_CALL(cuCtxSetCurrent, CUcontext);
    PAR_DRIVER_CALL(cuCtxGetDevice, CUdevice*);
    PAR_DRIVER_CALL(cuCtxGetId, CUcontext, unsigned long long*);
    PAR_DRIVER_CALL(cuGetErrorName, CUresult, const char**);
    PAR_DRIVER_CALL(cuPointerGetAttributes, unsigned, CUpointer_attribute*, void**, CUdeviceptr);
    PAR_DRIVER_CALL(cuModuleLoadData, CUmodule*, const void*);
    PAR_DRIVER_CALL(cuModuleUnload, CUmodule);
    PAR_DRIVER_CALL(cuModuleGetFunction, CUfunction*, CUmodule, const char*);
    PAR_DRIVER_CALL(cuLaunchKernel, CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                    unsigned, CUstream, void**, void**);
#undef PAR_DRIVER_CALL
};

const DriverApi& api() {
    static const DriverApi functions;
    return functions;
}

void check(CUresult result, const char* call) {
    if (result == CUDA_SUCCESS) return;
    par_status status = result == CUDA_ERROR_OUT_OF_MEMORY ? PAR_ERROR_MEMORY : PAR_ERROR_DEVICE;
    // This error means that NVRTC is newer than the driver, so the call is declined.
    if (result == CUDA_ERROR_UNSUPPORTED_PTX_VERSION) status = PAR_ERROR_UNSUPPORTED;
    const char* name = nullptr;
    api().cuGetErrorName(result, &name);
    throw Failure(status, std::string(call) + " gave " + (name != nullptr ? name : std::to_string(result)));
}

class Module final : public Program {
public:
    // The image is kept because the driver may load a kernel lazily, at its first launch.
    explicit Module(std::string image) : image_(std::move(image)) {
        check(api().cuModuleLoadData(&module_, image_.c_str()), "loading a kernel");
    }
    Module(const Module&) = delete;
    Module& operator=(const Module&) = delete;
    ~Module() override {
        if (cudaDeviceSynchronize() != cudaSuccess) forget_last_error();
        api().cuModuleUnload(module_);
    }

    void launch(Stream stream, const char* kernel, size_t groups,
                std::span<const Argument> arguments) const override {
        CUfunction function = nullptr;
        check(api().cuModuleGetFunction(&function, module_, kernel), kernel);
        check(api().cuLaunchKernel(function, static_cast<unsigned>(groups), 1, 1, kGroupSize, 1, 1, 0,
                                   as_vendor(stream), pointers_to(arguments).data(), nullptr),
              kernel);
    }

private:
    std::string image_;
    CUmodule module_ = nullptr;
};

}  // namespace

void require_runtime() { api(); }

std::unique_ptr<Event> create_outliving_event() { return create_event(); }

Target target_of(const DeviceProperties& properties) {
    const int number = 10 * properties.major + properties.minor;
    const std::string architecture = std::to_string(number);
    if (cuda_plugin::runs_on(PAR_CUDA_ARCHITECTURES, number)) return {architecture, ""};
    return {architecture,
            "sm_" + architecture +
                " is not among the architectures that cuda.so was built for (" PAR_CUDA_ARCHITECTURES
                "); add it to Par_CUDA_ARCHITECTURES"};
}

uint64_t identity_of(Stream stream) {
    unsigned long long id = 0;
    check(cudaStreamGetId(as_vendor(stream), &id), "asking for the stream's id");
    return id;
}

// The program links its own copy of the CUDA runtime, so only the driver knows which device it has chosen.
uint32_t current_device() {
    CUcontext context = nullptr;
    CUdevice device = 0;
    const bool has_context = api().cuCtxGetCurrent(&context) == CUDA_SUCCESS && context != nullptr;
    return has_context && api().cuCtxGetDevice(&device) == CUDA_SUCCESS ? device : 0;
}

// This saves the context, not the device, since switching back to device 0 would create a context there.
uintptr_t make_current(int device) {
    CUcontext before = nullptr;
    check(api().cuCtxGetCurrent(&before), "asking for the current context");
    const cudaError_t error = cudaSetDevice(device);
    if (error != cudaSuccess) api().cuCtxSetCurrent(before);
    check(error, "starting the device");
    return reinterpret_cast<uintptr_t>(before);
}

void restore_current(uintptr_t before) noexcept { api().cuCtxSetCurrent(std::bit_cast<CUcontext>(before)); }

// The primary context keeps its handle across a reset, but not its id.
ResetMark make_reset_mark() {
    unsigned long long id = 0;
    check(api().cuCtxGetId(nullptr, &id), "asking for the context's id");
    return {id};
}

bool has_survived(const ResetMark& mark) {
    unsigned long long id = 0;
    const CUresult result = api().cuCtxGetId(nullptr, &id);
    if (result != CUDA_ERROR_CONTEXT_IS_DESTROYED) check(result, "asking for the context's id");
    return result == CUDA_SUCCESS && id == mark.identity;
}

std::unique_ptr<Program> load(const std::string& image) { return std::make_unique<Module>(image); }

// This asks the driver, since cudaPointerGetAttributes might initialise device 0. For memory that the driver
// does not know, every attribute is 0.
PointerInfo pointer_info(const void* data) {
    unsigned type = 0;
    unsigned is_managed = 0;
    int device = 0;
    std::array queries{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                       CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
    std::array<void*, queries.size()> answers{&type, &is_managed, &device};
    check(api().cuPointerGetAttributes(queries.size(), queries.data(), answers.data(),
                                       reinterpret_cast<CUdeviceptr>(data)),
          "asking about a pointer");
    if (is_managed != 0) return {PointerInfo::Kind::kManaged, 0};
    if (type == CU_MEMORYTYPE_DEVICE) return {PointerInfo::Kind::kDevice, device};
    return {type == CU_MEMORYTYPE_HOST ? PointerInfo::Kind::kPinned : PointerInfo::Kind::kPageable, 0};
}

}  // namespace gpu::vendor
