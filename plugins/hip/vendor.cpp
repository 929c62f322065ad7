// Implements gpu/vendor/vendor.h for HIP.
#include "gpu/vendor/vendor.h"

#include <atomic>
#include <bit>
#include <rocprim/rocprim_version.hpp>
#include <utility>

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

// hipEventQuery reads the stream that the event was recorded on, which the program may have destroyed by
// then. So on the program's streams, completion is a count that the stream writes to pinned memory.
class OutlivingEvent final : public Event {
public:
    void record(Stream stream) override {
        is_counted_ = as_vendor(stream) != nullptr;
        if (is_counted_ && !completed_) {
            void* pinned = nullptr;
            check(hipHostMalloc(&pinned, sizeof(uint32_t), hipHostMallocCoherent),
                  "allocating pinned memory");
            completed_.reset(new (pinned) uint32_t(recorded_));
        }
        if (is_counted_)
            check(hipStreamWriteValue32(as_vendor(stream), completed_.get(), ++recorded_, 0),
                  "recording an event");
        event_->record(stream);
    }

    bool is_complete() override {
        return is_counted_ ? std::atomic_ref(*completed_).load(std::memory_order_acquire) == recorded_
                           : event_->is_complete();
    }

    // This one checks that the stream still exists.
    void make_stream_wait(Stream stream) override { event_->make_stream_wait(stream); }
    void wait() override { event_->wait(); }

private:
    static void free_count(uint32_t* count) {
        if (hipHostFree(count) != hipSuccess) forget_last_error();
    }

    std::unique_ptr<Event> event_ = create_event();
    std::unique_ptr<uint32_t, decltype(&free_count)> completed_{nullptr, free_count};
    uint32_t recorded_ = 0;
    bool is_counted_ = false;
};

}  // namespace

std::unique_ptr<Event> create_outliving_event() { return std::make_unique<OutlivingEvent>(); }

// loader.cpp has checked the runtime before loading this library.
void require_runtime() {}

Target target_of(const DeviceProperties& properties) {
    // Feature suffixes, as in gfx90a:xnack-, are dropped: code built without them runs with either setting.
    const std::string name = properties.gcnArchName;
    const std::string architecture = name.substr(0, name.find(':'));
    // Before 4.2, rocPRIM numbers its tiles by blockIdx. A GPU of several dies that is shared with other work
    // may start them out of order, and then one waits for ever for another that has no room to start.
    const bool has_several_dies = architecture.starts_with("gfx94") || architecture.starts_with("gfx95");
    return {architecture, hip::architecture_problem(architecture, PAR_HIP_ARCHITECTURES),
            has_several_dies && std::pair(ROCPRIM_VERSION_MAJOR, ROCPRIM_VERSION_MINOR) < std::pair(4, 2)};
}

// Destroying a stream waits for its work.
uint64_t identity_of(Stream stream) { return reinterpret_cast<uintptr_t>(as_vendor(stream)); }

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

// HIP gives a context no identity, but a reset frees all memory. The mark is an allocation of an odd size.
ResetMark make_reset_mark() {
    void* data = nullptr;
    check(hipMalloc(&data, kResetMarkBytes), "starting the device");
    ResetMark mark{reinterpret_cast<uintptr_t>(data)};
    check(hipMemGetAddressRange(&data, &mark.bytes, data), "starting the device");
    return mark;
}

bool has_survived(const ResetMark& mark) {
    void* const data = std::bit_cast<void*>(mark.identity);
    void* start = nullptr;
    size_t bytes = 0;
    if (hipMemGetAddressRange(&start, &bytes, data) != hipSuccess) forget_last_error();
    return start == data && bytes == mark.bytes;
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
