// Loads and configures NVRTC.
#pragma once

#include <algorithm>

#include "gpu/vendor/runtime_compiler.h"

namespace gpu::vendor {

// `architecture` is a compute capability such as "90". The call is declined if NVRTC is missing.
inline std::unique_ptr<Compiler> open_compiler(const std::string& architecture) {
    auto compiler = std::make_unique<RuntimeCompiler>("nvrtc", std::vector<std::string>{PAR_NVRTC_LIBRARIES});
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
