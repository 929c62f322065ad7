#pragma once

#include <algorithm>

#include "gpu/vendor/runtime_compiler.h"

namespace gpu::vendor {

// For an architecture such as "90". Declines if there is none.
inline std::unique_ptr<Compiler> open_compiler(const std::string& architecture) {
    auto compiler = std::make_unique<RuntimeCompiler>("nvrtc", std::vector<std::string>{PAR_NVRTC_LIBRARIES});
    // NVRTC opens this by its bare name, which fails unless its folder is on the linker's path.
    compiler->open_companion("libnvrtc-builtins.so.");
    int count = 0;
    compiler->function<int(int*)>("GetNumSupportedArchs")(&count);
    std::vector<int> known(count);
    compiler->function<int(int*)>("GetSupportedArchs")(known.data());
    const int wanted = std::stoi(architecture);
    std::erase_if(known, [&](int candidate) { return candidate > wanted; });
    if (known.empty())
        throw Failure(PAR_ERROR_UNSUPPORTED, "this NVRTC does not compile for sm_" + architecture);

    // For a device that is newer than NVRTC, the driver finishes the job from PTX.
    const int best = std::ranges::max(known);
    compiler->configure(
        {(best == wanted ? "--gpu-architecture=sm_" : "--gpu-architecture=compute_") + std::to_string(best),
         "--std=c++17", "--fmad=false", "--ftz=false", "--prec-div=true", "--prec-sqrt=true",
         "--disable-warnings"},
        best == wanted ? "CUBIN" : "PTX");
    return compiler;
}

}  // namespace gpu::vendor
