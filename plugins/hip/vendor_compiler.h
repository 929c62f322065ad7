// Loads and configures hiprtc.
#pragma once

#include "gpu/llvm_users.h"
#include "gpu/vendor/runtime_compiler.h"

namespace gpu::vendor {

// The call is declined if hiprtc is missing. An architecture that hiprtc does not know kills the process, so
// `architecture` must be one that the plugin was built for.
inline std::unique_ptr<Compiler> open_compiler(const std::string& architecture) {
    if (would_rocm_abort()) throw Failure(PAR_ERROR_UNSUPPORTED, kLlvmConflict);
    auto compiler =
        std::make_unique<RuntimeCompiler>("hiprtc", std::vector<std::string>{PAR_HIPRTC_LIBRARIES});
    compiler->configure(
        {"--gpu-architecture=" + architecture, "-O3", "-std=c++17", "-ffp-contract=off", "-w"}, "Code");
    return compiler;
}

}  // namespace gpu::vendor
