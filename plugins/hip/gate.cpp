// hip.so is a stub that checks for suitable GPUs, and only then loads a worker from hip/ and forwards every
// call to it. It links no part of ROCm, which is slow to load and has another soname in each major version.
#include <dlfcn.h>

#include "gpu/plugin.h"
#include "loader.h"

namespace {

const par_plugin* worker = nullptr;

std::filesystem::path workers_folder() {
    Dl_info self{};
    dladdr(reinterpret_cast<void*>(&workers_folder), &self);
    std::error_code ignored;
    return std::filesystem::canonical(self.dli_fname, ignored).parent_path() / "hip";
}

par_status probe() {
    const par_status status =
        gpu::status_of([] { worker = hip::load_worker(workers_folder(), PAR_HIP_ROOT); });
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
                             .trim = kMemoryCall<&par_memory::trim>,
                             .best_device = kMemoryCall<&par_memory::best_device>,
                             .shares_host_memory = kMemoryCall<&par_memory::shares_host_memory>,
                             .flags = gpu::kSharedRuntimeFlags,
                             .owns = kMemoryCall<&par_memory::owns>,
                             .pin = kMemoryCall<&par_memory::pin>,
                             .unpin = kMemoryCall<&par_memory::unpin>,
                             .copy_threads = kMemoryCall<&par_memory::copy_threads>,
                             .is_capturing = kMemoryCall<&par_memory::is_capturing>};

constexpr par_algorithms kAlgorithms{.struct_size = sizeof(par_algorithms),
                                     .flags = gpu::kAlgorithmFlags,
                                     .estimate = kAlgorithmCall<&par_algorithms::estimate>,
                                     .sort = kAlgorithmCall<&par_algorithms::sort>,
                                     .argsort = kAlgorithmCall<&par_algorithms::argsort>,
                                     .inclusive_scan = kAlgorithmCall<&par_algorithms::inclusive_scan>,
                                     .exclusive_scan = kAlgorithmCall<&par_algorithms::exclusive_scan>,
                                     .reduce = kAlgorithmCall<&par_algorithms::reduce>,
                                     .transform = kAlgorithmCall<&par_algorithms::transform>,
                                     .gather = kAlgorithmCall<&par_algorithms::gather>,
                                     .scatter = kAlgorithmCall<&par_algorithms::scatter>,
                                     .run = kAlgorithmCall<&par_algorithms::run>,
                                     .capabilities = gpu::kCapabilities};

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
