#include "programs.h"

#include <bit>

#include "kept_signals.h"
#include "opencl_kernel_texts.h"

namespace gpu::opencl {
namespace {

constexpr size_t kLongestQuotedLog = 600;

// Queued launches keep what they need of it.
class LoadedProgram final : public Program {
public:
    LoadedProgram(const Connection& connection, Owned<cl_program> program, size_t group_size)
        : connection_(connection), program_(std::move(program)), group_size_(group_size) {}

    // A kernel object holds its arguments, so threads cannot share one.
    void launch(Stream stream, const char* name, size_t groups,
                std::span<const Argument> arguments) const override {
        cl_command_queue queue = connection_.queue_for(stream);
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
        const size_t threads = groups * group_size_;
        check(clEnqueueNDRangeKernel(queue, kernel.get(), 1, nullptr, &threads, &group_size_, 0, nullptr,
                                     nullptr),
              name);
        // It is queued, so a failure here must not read as if it were not. The next wait will see it.
        clFlush(queue);
    }

private:
    const Connection& connection_;
    Owned<cl_program> program_;
    size_t group_size_;
};

std::string platform_version(cl_device_id device) {
    cl_platform_id platform = nullptr;
    clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(void*), static_cast<void*>(&platform), nullptr);
    return text_from([&](size_t size, char* text, size_t* needed) {
        return clGetPlatformInfo(platform, CL_PLATFORM_VERSION, size, text, needed);
    });
}

}  // namespace

Connection::Connection(cl_device_id id)
    : device(id), context(nullptr, clReleaseContext), queue(nullptr, clReleaseCommandQueue) {
    const KeptSignals signals;
    cl_int error = CL_SUCCESS;
    context.reset(clCreateContext(nullptr, 1, &device, nullptr, nullptr, &error));
    check_allocation(error, "creating a context");
    queue.reset(clCreateCommandQueueWithProperties(context.get(), device, nullptr, &error));
    check_allocation(error, "creating a queue");
}

cl_command_queue Connection::queue_for(Stream stream) const {
    if (stream != nullptr)
        throw Failure(PAR_ERROR_UNSUPPORTED, "it has an OpenCL context of its own, so it takes no stream");
    return queue.get();
}

DriverCompiler::DriverCompiler(cl_device_id device, bool rounds_f32_division,
                               std::function<const Connection&()> connection)
    : options_(rounds_f32_division ? "-w -cl-fp32-correctly-rounded-divide-sqrt" : "-w"),
      identity_(platform_version(device) + ", " + device_text(device, CL_DRIVER_VERSION) + ", " +
                device_text(device, CL_DEVICE_NAME) + ' ' + options_),
      connection_(std::move(connection)) {}

std::string DriverCompiler::dialect() const { return texts::kOpenclDialect; }

std::string DriverCompiler::compile(const std::string& source) const {
    const Connection& connection = connection_();
    const char* text = source.c_str();
    cl_int error = CL_SUCCESS;
    const Owned<cl_program> program(
        clCreateProgramWithSource(connection.context.get(), 1, &text, nullptr, &error), clReleaseProgram);
    check_allocation(error, "creating a program");
    error = clBuildProgram(program.get(), 1, &connection.device, options_.c_str(), nullptr, nullptr);
    if (error == CL_BUILD_PROGRAM_FAILURE) {
        const std::string log = text_from([&](size_t size, char* lines, size_t* needed) {
            return clGetProgramBuildInfo(program.get(), connection.device, CL_PROGRAM_BUILD_LOG, size, lines,
                                         needed);
        });
        throw Failure(PAR_ERROR_UNSUPPORTED,
                      "its compiler refuses the kernel: " + log.substr(0, kLongestQuotedLog));
    }
    check_allocation(error, "compiling a kernel");

    size_t size = 0;
    check_allocation(clGetProgramInfo(program.get(), CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr),
                     "asking for a compiled kernel");
    std::string image(size, '\0');
    char* bytes = image.data();
    check_allocation(clGetProgramInfo(program.get(), CL_PROGRAM_BINARIES, sizeof bytes,
                                      static_cast<void*>(&bytes), nullptr),
                     "asking for a compiled kernel");
    return image;
}

std::unique_ptr<Program> DriverCompiler::load(const std::string& image, size_t group_size) const {
    const Connection& connection = connection_();
    const size_t size = image.size();
    const auto* bytes = reinterpret_cast<const unsigned char*>(image.data());
    cl_int error = CL_SUCCESS;
    Owned<cl_program> program(clCreateProgramWithBinary(connection.context.get(), 1, &connection.device,
                                                        &size, &bytes, nullptr, &error),
                              clReleaseProgram);
    check_allocation(error, "loading a kernel");
    check_allocation(clBuildProgram(program.get(), 1, &connection.device, options_.c_str(), nullptr, nullptr),
                     "loading a kernel");
    return std::make_unique<LoadedProgram>(connection, std::move(program), group_size);
}

}  // namespace gpu::opencl
