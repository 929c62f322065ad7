// Loads and configures NVRTC.
#pragma once

#include <dlfcn.h>

#include <algorithm>

#include "gpu/libraries.h"
#include "gpu/vendor/runtime_compiler.h"

namespace gpu::vendor {

// Returns where to look for NVRTC: in the process, in the active Python environment, in the toolkit's places,
// and where pip installs outside an environment.
inline std::vector<std::string> nvrtc_candidates() {
    const std::vector<std::string> toolkit{PAR_NVRTC_LIBRARIES};
    std::vector<std::string> candidates;
    for (const std::string& name : toolkit) {
        if (dlopen(name.c_str(), RTLD_NOW | RTLD_NOLOAD) != nullptr) candidates.push_back(name);
    }
    const auto add_from_pip = [&](const char* prefix, const std::string& folder) {
        if (prefix == nullptr || *prefix != '/') return;
        for (const std::string& name : toolkit) {
            if (name.starts_with('/')) continue;
            const std::string packages = prefix + folder + "/python3*/*-packages/nvidia/*/lib/";
            std::ranges::copy(matching_files({packages + name}), std::back_inserter(candidates));
        }
    };
    for (const char* variable : {"VIRTUAL_ENV", "CONDA_PREFIX"})
        add_from_pip(secure_getenv(variable), "/lib");
    candidates.insert(candidates.end(), toolkit.begin(), toolkit.end());
    add_from_pip(secure_getenv("HOME"), "/.local/lib");
    add_from_pip("/usr/local", "/lib");
    return candidates;
}

// `architecture` is a compute capability such as "90". The call is declined if NVRTC is missing.
inline std::unique_ptr<Compiler> open_compiler(const std::string& architecture) {
    auto compiler = std::make_unique<RuntimeCompiler>(
        "nvrtc", nvrtc_candidates(), "install the CUDA toolkit's, or pip's nvidia-cuda-nvrtc");
    // NVRTC loads this library by its bare name, which fails unless its folder is on the linker's path.
    compiler->open_companion("libnvrtc-builtins.so.");
    int count = 0;
    compiler->function<int(int*)>("GetNumSupportedArchs")(&count);
    std::vector<int> known(count);
    compiler->function<int(int*)>("GetSupportedArchs")(known.data());
    const int wanted = std::stoi(architecture);
    std::erase_if(known, [&](int candidate) { return candidate > wanted; });
    if (known.empty())
        throw Failure(PAR_ERROR_UNSUPPORTED, "this NVRTC does not compile for sm_" + architecture);

    // For a device that is newer than NVRTC, it emits PTX, which the driver then compiles.
    const int best = std::ranges::max(known);
    compiler->configure(
        {(best == wanted ? "--gpu-architecture=sm_" : "--gpu-architecture=compute_") + std::to_string(best),
         "--std=c++17", "--fmad=false", "--ftz=false", "--prec-div=true", "--prec-sqrt=true",
         "--disable-warnings"},
        best == wanted ? "CUBIN" : "PTX");
    return compiler;
}

}  // namespace gpu::vendor
