// Implements gpu/vendor/vendor.h for HIP.
#include "gpu/vendor/vendor.h"

#include "architectures.h"

namespace gpu::vendor {
namespace {

class Module final : public Program {
public:
    // The image is kept because the runtime loads a kernel lazily, at its first launch.
    explicit Module(std::string image) : image_(std::move(image)) {
        check(hipModuleLoadData(&module_, image_.data()), "loading a kernel");
    }
    Module(const Module&) = delete;
    Module& operator=(const Module&) = delete;
    ~Module() override {
        if (hipDeviceSynchronize() != hipSuccess || hipModuleUnload(module_) != hipSuccess)
            forget_last_error();
    }

    void launch(Stream stream, const char* kernel, size_t groups,
                std::span<const Argument> arguments) const override {
        hipFunction_t function = nullptr;
        check(hipModuleGetFunction(&function, module_, kernel), kernel);
        check(hipModuleLaunchKernel(function, static_cast<unsigned>(groups), 1, 1, kGroupSize, 1, 1, 0,
                                    as_vendor(stream), pointers_to(arguments).data(), nullptr),
              kernel);
    }

private:
    std::string image_;
    hipModule_t module_ = nullptr;
};

}  // namespace

// gate.cpp has checked the runtime before loading this library.
void require_runtime() {}

Target target_of(const DeviceProperties& properties) {
    // Feature suffixes, as in gfx90a:xnack-, are dropped: code built without them runs with either setting.
    const std::string name = properties.gcnArchName;
    const std::string architecture = name.substr(0, name.find(':'));
    return {architecture, hip::architecture_problem(architecture)};
}

uint32_t current_device() {
    int device = 0;
    if (hipGetDevice(&device) != hipSuccess) forget_last_error();
    return device;
}

uintptr_t make_current(int device) {
    const uint32_t before = current_device();
    check(hipSetDevice(device), "choosing the device");
    return before;
}

void restore_current(uintptr_t before) noexcept {
    if (hipSetDevice(static_cast<int>(before)) != hipSuccess) forget_last_error();
}

std::unique_ptr<Program> load(const std::string& image) { return std::make_unique<Module>(image); }

PointerInfo pointer_info(const void* data) {
    hipPointerAttribute_t attributes{};
    // Before ROCm 6, querying memory that the runtime does not know is an error.
    if (hipPointerGetAttributes(&attributes, data) != hipSuccess) {
        forget_last_error();
        return {PointerInfo::Kind::kPageable, 0};
    }
#if HIP_VERSION_MAJOR >= 6
    const hipMemoryType type = attributes.type;
#else
    const hipMemoryType type = attributes.memoryType;
#endif
    if (attributes.isManaged != 0) return {PointerInfo::Kind::kManaged, 0};
    if (type == hipMemoryTypeDevice) return {PointerInfo::Kind::kDevice, attributes.device};
    return {type == hipMemoryTypeHost ? PointerInfo::Kind::kPinned : PointerInfo::Kind::kPageable, 0};
}

}  // namespace gpu::vendor
