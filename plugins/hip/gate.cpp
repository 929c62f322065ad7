// hip.so is a stub that checks for suitable GPUs, and only then loads hip/libpar_hip.so (the worker) and
// forwards every call to it. Loading the HIP runtime is slow, and before ROCm 5.6 it aborts if any GPU has an
// architecture that the kernels were not built for.
#include <dlfcn.h>
#include <hip/hip_version.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "architectures.h"
#include "gpu/failure.h"
#include "gpu/llvm_users.h"
#include "topology.h"

namespace {

namespace fs = std::filesystem;

// All of ROCm 5 has one soname, so the version that is loaded may be older than the one built against.
constexpr bool kAbortsOnAnyMismatch = HIP_VERSION_MAJOR < 6;

const par_plugin* worker = nullptr;

[[noreturn]] void refuse(const std::string& why) { throw gpu::Failure(PAR_ERROR_UNAVAILABLE, why); }

void require_supported_gpus(const fs::path& root) {
    if (access((root / "dev/kfd").c_str(), R_OK | W_OK) != 0) {
        const int error = errno;
        // Under WSL there is no topology to read.
        if (!kAbortsOnAnyMismatch && access((root / "dev/dxg").c_str(), F_OK) == 0) return;
        refuse(std::string("there is no AMD GPU driver to use: /dev/kfd: ") + std::strerror(error));
    }
    const std::vector<std::string> architectures = hip::visible_architectures(root);
    if (architectures.empty()) refuse("no AMD GPU is visible");
    // ROCm 6 and later do not abort, so the worker asks the runtime for each GPU's architecture.
    if (!kAbortsOnAnyMismatch) return;
    for (const std::string& architecture : architectures) {
        if (const std::string problem = hip::architecture_problem(architecture); !problem.empty())
            refuse(problem + ", or hide that GPU with ROCR_VISIBLE_DEVICES");
    }
}

fs::path worker_path() {
    Dl_info self{};
    dladdr(reinterpret_cast<void*>(&worker_path), &self);
    std::error_code ignored;
    return fs::canonical(self.dli_fname, ignored).parent_path() / "hip" / "libpar_hip.so";
}

void open_worker() {
    require_supported_gpus(PAR_HIP_ROOT);
    if (gpu::would_rocm_abort()) refuse(gpu::kLlvmConflict);
    void* library = dlopen(worker_path().c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    void* entry = library != nullptr ? dlsym(library, "par_plugin_entry") : nullptr;
    if (entry == nullptr)
        refuse(std::string("the HIP runtime or its kernels cannot be loaded: ") + dlerror());
    worker = reinterpret_cast<decltype(&par_plugin_entry)>(entry)(gpu::core);
    if (worker->version != std::string(LIBPAR_VERSION)) refuse("hip/libpar_hip.so is of another version");
}

par_status probe() {
    const par_status status = gpu::status_of(open_worker);
    return status == PAR_OK ? worker->probe() : status;
}

template <auto kFunction>
constexpr auto kMemoryCall = [](auto... arguments) { return (worker->memory->*kFunction)(arguments...); };

template <auto kFunction>
constexpr auto kAlgorithmCall =
    [](auto... arguments) { return (worker->algorithms->*kFunction)(arguments...); };

constexpr par_memory kMemory{.struct_size = sizeof(par_memory),
                             .device_count = kMemoryCall<&par_memory::device_count>,
                             .allocate = kMemoryCall<&par_memory::allocate>,
                             .release = kMemoryCall<&par_memory::release>,
                             .copy = kMemoryCall<&par_memory::copy>,
                             .wait = kMemoryCall<&par_memory::wait>,
                             .copy_strided = kMemoryCall<&par_memory::copy_strided>,
                             .device_name = kMemoryCall<&par_memory::device_name>,
                             .current_device = kMemoryCall<&par_memory::current_device>,
                             .locate = kMemoryCall<&par_memory::locate>,
                             .trim = kMemoryCall<&par_memory::trim>};

constexpr par_algorithms kAlgorithms{.struct_size = sizeof(par_algorithms),
                                     .flags = PAR_ALGORITHMS_TAKE_STRIDES | PAR_ALGORITHMS_KEEP_FLOAT_ORDER,
                                     .estimate = kAlgorithmCall<&par_algorithms::estimate>,
                                     .sort = kAlgorithmCall<&par_algorithms::sort>,
                                     .argsort = kAlgorithmCall<&par_algorithms::argsort>,
                                     .inclusive_scan = kAlgorithmCall<&par_algorithms::inclusive_scan>,
                                     .exclusive_scan = kAlgorithmCall<&par_algorithms::exclusive_scan>,
                                     .reduce = kAlgorithmCall<&par_algorithms::reduce>,
                                     .transform = kAlgorithmCall<&par_algorithms::transform>,
                                     .gather = kAlgorithmCall<&par_algorithms::gather>,
                                     .scatter = kAlgorithmCall<&par_algorithms::scatter>};

constexpr par_plugin kPlugin{.struct_size = sizeof(par_plugin),
                             .abi = PAR_PLUGIN_ABI,
                             .priority = 60,
                             .version = LIBPAR_VERSION,
                             .probe = probe,
                             .memory = &kMemory,
                             .algorithms = &kAlgorithms};

}  // namespace

const par_plugin* par_plugin_entry(const par_core* core) {
    gpu::core = core;
    return &kPlugin;
}
