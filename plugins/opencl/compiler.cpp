#include "compiler.h"

#include <bit>
#include <set>

#include "opencl_kernel_texts.h"
#include "process_guards.h"

namespace gpu::opencl {
namespace {

// This can be destroyed at any time, since OpenCL retains a program for its queued launches.
class LoadedProgram final : public Program {
public:
    LoadedProgram(DeviceContext& device_context, Owned<cl_program> program, size_t group_size,
                  bool compiles_at_launch)
        : device_context_(device_context),
          program_(std::move(program)),
          group_size_(group_size),
          compiles_at_launch_(compiles_at_launch) {}

    void launch(Stream stream, const char* name, size_t groups,
                std::span<const Argument> arguments) const override {
        // PoCL compiles a kernel again for grids of different sizes.
        const Variant variant(name, std::bit_width(groups * group_size_));
        const bool may_compile = compiles_at_launch_ && !has_run(variant);
        if (may_compile) require_safe_to_compile(true);
        queue_launch(stream, name, groups * group_size_, arguments);
        if (!may_compile) return;
        // This waits, since a compilation that is still queued at exit would crash the process.
        device_context_.finish();
        watch_for_exit();
        const std::lock_guard lock(mutex_);
        variants_.insert(variant);
    }

private:
    using Variant = std::pair<std::string, size_t>;

    bool has_run(const Variant& variant) const {
        const std::lock_guard lock(mutex_);
        return variants_.contains(variant);
    }

    // A cl_kernel stores its arguments, so each launch creates its own to be thread-safe.
    void queue_launch(Stream stream, const char* name, size_t threads,
                      std::span<const Argument> arguments) const {
        cl_int error = CL_SUCCESS;
        const Owned<cl_kernel> kernel(clCreateKernel(program_.get(), name, &error), clReleaseKernel);
        check(error, name);
        for (cl_uint index = 0; index < arguments.size(); ++index) {
            const Argument& argument = arguments[index];
            check(argument.is_address && argument.bits != 0
                      ? clSetKernelArgSVMPointer(kernel.get(), index, std::bit_cast<void*>(argument.bits))
                      : clSetKernelArg(kernel.get(), index, argument.bytes, &argument.bits),
                  name);
        }
        device_context_.queue_work(stream, name, [&](cl_command_queue queue, cl_event* event) {
            return clEnqueueNDRangeKernel(queue, kernel.get(), 1, nullptr, &threads, &group_size_, 0, nullptr,
                                          event);
        });
    }

    DeviceContext& device_context_;
    Owned<cl_program> program_;
    size_t group_size_;
    bool compiles_at_launch_;
    mutable std::mutex mutex_;
    mutable std::set<Variant> variants_;
};

// A kernel that needs many registers may have a smaller work-group limit than its device.
void require_group_size(size_t group_size, cl_program program, cl_device_id device) {
    constexpr cl_uint kMostKernels = 8;
    std::array<cl_kernel, kMostKernels> kernels{};
    cl_uint count = 0;
    check(clCreateKernelsInProgram(program, kMostKernels, kernels.data(), &count), "loading a kernel");
    bool fits = true;
    for (cl_kernel kernel : std::span(kernels).first(count)) {
        size_t limit = group_size;
        clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_WORK_GROUP_SIZE, sizeof limit, &limit, nullptr);
        fits = fits && limit >= group_size;
        clReleaseKernel(kernel);
    }
    if (!fits) throw Failure(PAR_ERROR_UNSUPPORTED, "the kernel is too large for its work-groups");
}

// Guards the process for the length of a call that may run the driver's compiler.
class CompilerCallGuard {
public:
    explicit CompilerCallGuard(const DriverCompiler& compiler) { compiler.require_safe(); }
    CompilerCallGuard(const CompilerCallGuard&) = delete;
    CompilerCallGuard& operator=(const CompilerCallGuard&) = delete;
    ~CompilerCallGuard() { watch_for_exit(); }

private:
    SignalHandlerGuard signals_;
};

}  // namespace

DriverCompiler::DriverCompiler(cl_device_id device, bool rounds_f32_division,
                               std::function<DeviceContext&()> device_context)
    : is_pocl_(is_pocl(device)),
      options_(rounds_f32_division ? "-w -cl-fp32-correctly-rounded-divide-sqrt" : "-w"),
      identity_(platform_version(device) + ", " + device_text(device, CL_DRIVER_VERSION) + ", " +
                device_text(device, CL_DEVICE_NAME) + ' ' + options_),
      device_context_(std::move(device_context)) {}

void DriverCompiler::require_safe() const { require_safe_to_compile(is_pocl_); }

std::string DriverCompiler::dialect() const { return texts::kOpenclDialect; }

std::string DriverCompiler::compile(const std::string& source) const {
    const CompilerCallGuard guard(*this);
    DeviceContext& device_context = device_context_();
    cl_device_id device = device_context.device();
    const char* text = source.c_str();
    cl_int error = CL_SUCCESS;
    const Owned<cl_program> program(
        clCreateProgramWithSource(device_context.context(), 1, &text, nullptr, &error), clReleaseProgram);
    check(error, "creating a program");
    error = clBuildProgram(program.get(), 1, &device, options_.c_str(), nullptr, nullptr);
    if (error == CL_BUILD_PROGRAM_FAILURE) {
        const std::string log = text_from([&](size_t size, char* lines, size_t* needed) {
            return clGetProgramBuildInfo(program.get(), device, CL_PROGRAM_BUILD_LOG, size, lines, needed);
        });
        throw Failure(PAR_ERROR_UNSUPPORTED,
                      "its compiler refuses the kernel: " + log.substr(0, kLongestQuotedLog));
    }
    check(error, "compiling a kernel");

    size_t size = 0;
    check(clGetProgramInfo(program.get(), CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr),
          "asking for a compiled kernel");
    std::string image(size, '\0');
    char* bytes = image.data();
    check(clGetProgramInfo(program.get(), CL_PROGRAM_BINARIES, sizeof bytes, static_cast<void*>(&bytes),
                           nullptr),
          "asking for a compiled kernel");
    return image;
}

std::unique_ptr<Program> DriverCompiler::load(const std::string& image, size_t group_size) const {
    const CompilerCallGuard guard(*this);
    DeviceContext& device_context = device_context_();
    cl_device_id device = device_context.device();
    const size_t size = image.size();
    const auto* bytes = reinterpret_cast<const unsigned char*>(image.data());
    cl_int error = CL_SUCCESS;
    Owned<cl_program> program(
        clCreateProgramWithBinary(device_context.context(), 1, &device, &size, &bytes, nullptr, &error),
        clReleaseProgram);
    check(error, "loading a kernel");
    check(clBuildProgram(program.get(), 1, &device, options_.c_str(), nullptr, nullptr), "loading a kernel");
    require_group_size(group_size, program.get(), device);
    return std::make_unique<LoadedProgram>(device_context, std::move(program), group_size, is_pocl_);
}

}  // namespace gpu::opencl
