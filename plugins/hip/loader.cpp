#include "loader.h"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "architectures.h"
#include "gpu/failure.h"
#include "gpu/libraries.h"
#include "gpu/llvm_users.h"
#include "topology.h"
#include "workers.h"

namespace hip {
namespace {

namespace fs = std::filesystem;

constexpr int kForGood = RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE;

[[noreturn]] void refuse(const std::string& why) { throw gpu::Failure(PAR_ERROR_UNAVAILABLE, why); }

// Under WSL there is no topology to read, and this returns none.
std::vector<std::string> require_gpus(const fs::path& root) {
    if (access((root / "dev/kfd").c_str(), R_OK | W_OK) != 0) {
        const int error = errno;
        if (access((root / "dev/dxg").c_str(), F_OK) == 0) return {};
        refuse(std::string("there is no AMD GPU driver to use: /dev/kfd: ") + std::strerror(error) +
               (error == EACCES ? "; add this user to its group, which is usually render"
                                : "; load amdgpu, and give a container /dev/kfd and /dev/dri"));
    }
    std::vector<std::string> architectures = visible_architectures(root);
    if (architectures.empty())
        refuse(
            "no AMD GPU is visible; check ROCR_VISIBLE_DEVICES, HIP_VISIBLE_DEVICES and access to /dev/dri");
    return architectures;
}

// With this setting, the runtime looks up every kernel on every GPU as it is registered, and aborts without
// one.
bool loads_kernels_eagerly() {
    const char* setting = std::getenv("HIP_ENABLE_DEFERRED_LOADING");
    return setting != nullptr && std::strtol(setting, nullptr, 10) == 0;
}

// The runtime gives up on a library at the first GPU for which it has no code object, and may then abort.
std::string problem_with(const Worker& worker, const std::vector<std::string>& gpus) {
    if (worker.version != LIBPAR_VERSION) return "it is of libpar " + worker.version;
    for (const std::string& gpu : gpus) {
        const std::string problem = architecture_problem(gpu, worker.architectures);
        if (!problem.empty() && (!is_among(gpu, worker.placeholders) || loads_kernels_eagerly()))
            return problem + ", or hide that GPU with ROCR_VISIBLE_DEVICES";
    }
    const auto is_built = [&](const std::string& gpu) { return is_among(gpu, worker.architectures); };
    return gpus.empty() || std::ranges::any_of(gpus, is_built)
               ? ""
               : architecture_problem(gpus[0], worker.architectures);
}

// An empty path stands for the dynamic linker's own search.
std::vector<fs::path> runtime_folders(const fs::path& root) {
    std::vector<fs::path> folders;
    if (const char* chosen = secure_getenv("ROCM_PATH"); chosen != nullptr && *chosen != '\0')
        folders = {fs::path(chosen) / "lib", fs::path(chosen) / "lib64"};
    folders.insert(folders.end(), {root / "opt/rocm/lib", fs::path()});
    return folders;
}

bool is_loaded(const std::string& soname) {
    return dlopen(soname.c_str(), kForGood | RTLD_NOLOAD) != nullptr;
}

class Search {
public:
    Search(std::vector<Worker> workers, std::vector<std::string> gpus)
        : workers_(std::move(workers)), gpus_(std::move(gpus)) {}

    // A process can have only one runtime, so if it has one, no other is tried.
    const par_plugin* with_loaded_runtime(const std::string& path) {
        for (const Worker& worker : workers_) {
            if (!is_loaded(worker.runtime)) continue;
            if (const par_plugin* plugin = try_worker(worker, fs::path(path).parent_path())) return plugin;
        }
        refuse("this process has loaded " + path + explanation("build a worker for that version of ROCm"));
    }

    const par_plugin* in_folders(const std::vector<fs::path>& folders) {
        for (const fs::path& folder : folders) {
            for (const Worker& worker : workers_) {
                std::error_code ignored;
                if (!folder.empty() && !fs::exists(folder / worker.runtime, ignored)) continue;
                if (const par_plugin* plugin = try_worker(worker, folder)) return plugin;
                if (has_runtime_)
                    refuse("the HIP runtime's worker cannot be loaded" + explanation("reinstall libpar"));
            }
        }
        refuse("no HIP runtime can be used" + explanation("install such a runtime or set ROCM_PATH to it, or "
                                                          "else build a worker for the ROCm that you have"));
    }

private:
    const par_plugin* try_worker(const Worker& worker, const fs::path& folder) {
        if (const std::string problem = problem_with(worker, gpus_); !problem.empty())
            return note(worker, problem);
        if (gpu::would_rocm_abort(folder)) return note(worker, gpu::kLlvmConflict);
        is_unsuited_ = false;
        // The worker then gets this runtime, since the dynamic linker knows it by its soname.
        if (!folder.empty() && !is_loaded(worker.runtime) &&
            dlopen((folder / worker.runtime).c_str(), kForGood) == nullptr)
            return note(worker, dlerror());
        has_runtime_ = !folder.empty();
        void* library = dlopen(worker.file.c_str(), kForGood);
        void* entry = library != nullptr ? dlsym(library, "par_plugin_entry") : nullptr;
        if (entry == nullptr) return note(worker, dlerror());
        Dl_info runtime{.dli_fname = worker.runtime.c_str()};
        dladdr(dlsym(library, "hipGetDeviceCount"), &runtime);
        gpu::log(PAR_LOG_INFO, "hip: uses " + worker.file.filename().string() + " with " + runtime.dli_fname);
        return reinterpret_cast<decltype(&par_plugin_entry)>(entry)(gpu::core);
    }

    std::nullptr_t note(const Worker& worker, const std::string& problem) {
        const std::string line = worker.file.filename().string() + ": " + problem;
        if (problems_.find(line) == std::string::npos) problems_ += (problems_.empty() ? "" : "; ") + line;
        return nullptr;
    }

    // Where no worker suits the GPUs, the problems say what to do.
    std::string explanation(const std::string& remedy) const {
        if (is_unsuited_ && !problems_.empty()) return " (" + problems_ + ')';
        std::string runtimes;
        for (const Worker& worker : workers_) runtimes += (runtimes.empty() ? "" : " and ") + worker.runtime;
        return (problems_.empty() ? "" : " (" + problems_ + ')') + "; there are workers for " + runtimes +
               "; " + remedy;
    }

    std::vector<Worker> workers_;
    std::vector<std::string> gpus_;
    std::string problems_;
    bool is_unsuited_ = true;
    bool has_runtime_ = false;
};

}  // namespace

const par_plugin* load_worker(const fs::path& folder, const fs::path& root) {
    std::vector<std::string> gpus = require_gpus(root);
    std::vector<Worker> workers = list_workers(folder);
    if (gpus.empty() && loads_kernels_eagerly())
        refuse(
            "the GPUs cannot be identified under WSL, and the runtime aborts for one that is not compiled "
            "in; unset HIP_ENABLE_DEFERRED_LOADING");
    // ROCm 5 aborts on a GPU that it has no code for, and under WSL that cannot be ruled out.
    if (gpus.empty())
        std::erase_if(workers, [](const Worker& worker) { return worker.runtime.ends_with(".5"); });
    if (workers.empty())
        refuse("there is no worker for a HIP runtime in " + folder.string() +
               "; install that folder with hip.so");
    Search search(std::move(workers), std::move(gpus));
    const std::string loaded = gpu::loaded_library("/libamdhip64");
    return loaded.empty() ? search.in_folders(runtime_folders(root)) : search.with_loaded_runtime(loaded);
}

}  // namespace hip
