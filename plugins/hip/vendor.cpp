#include "gpu/vendor/vendor.h"

#include "architectures.h"

namespace gpu::vendor {
namespace {

class Module final : public Program {
public:
    // The runtime reads the image when a kernel is first used, so it is kept.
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

// gate.cpp has seen to it.
void require_runtime() {}

Target target_of(const DeviceProperties& properties) {
    // Code that names no feature, as in gfx90a:xnack-, runs with any.
    const std::string name = properties.gcnArchName;
    const std::string architecture = name.substr(0, name.find(':'));
    return {architecture, hip::architecture_problem(architecture)};
}

uint32_t current_device() {
    int device = 0;
    if (hipGetDevice(&device) != hipSuccess) forget_last_error();
    return device;
}

uintptr_t enter(int device) {
    const uint32_t before = current_device();
    check(hipSetDevice(device), "choosing the device");
    return before;
}

void leave(uintptr_t before) noexcept {
    if (hipSetDevice(static_cast<int>(before)) != hipSuccess) forget_last_error();
}

std::unique_ptr<Program> load(const std::string& image) { return std::make_unique<Module>(image); }

Place place_of(const void* data) {
    hipPointerAttribute_t attributes{};
    // Before ROCm 6, memory that the runtime does not know is an error.
    if (hipPointerGetAttributes(&attributes, data) != hipSuccess) {
        forget_last_error();
        return {Place::Kind::kPageable, 0};
    }
#if HIP_VERSION_MAJOR >= 6
    const hipMemoryType type = attributes.type;
#else
    const hipMemoryType type = attributes.memoryType;
#endif
    if (attributes.isManaged != 0) return {Place::Kind::kManaged, 0};
    if (type == hipMemoryTypeDevice) return {Place::Kind::kDevice, attributes.device};
    return {type == hipMemoryTypeHost ? Place::Kind::kPinned : Place::Kind::kPageable, 0};
}

}  // namespace gpu::vendor
