// Loads and configures hiprtc.
#pragma once

#include "gpu/libraries.h"
#include "gpu/llvm_users.h"
#include "gpu/vendor/runtime_compiler.h"

namespace gpu::vendor {

// The call is declined if hiprtc is missing. An architecture that hiprtc does not know kills the process, so
// `architecture` must be one that the plugin was built for.
inline std::unique_ptr<Compiler> open_compiler(const std::string& architecture) {
    const std::filesystem::path runtime = loaded_library("/libamdhip64");
    if (would_rocm_abort(runtime.parent_path())) throw Failure(PAR_ERROR_UNSUPPORTED, kLlvmConflict);
    // The one beside the runtime is of its version. PyTorch's copies have no version in their names.
    std::vector<std::string> libraries{PAR_HIPRTC_LIBRARIES};
    if (!runtime.empty()) {
        const std::vector<std::string> beside =
            matching_files({runtime.parent_path() / libraries[0], runtime.parent_path() / "libhiprtc.so"});
        libraries.insert(libraries.begin(), beside.begin(), beside.end());
    }
    auto compiler =
        std::make_unique<RuntimeCompiler>("hiprtc", libraries, "install it beside the HIP runtime");
    compiler->configure(
        {"--gpu-architecture=" + architecture, "-O3", "-std=c++17", "-ffp-contract=off", "-w"}, "Code");
    return compiler;
}

}  // namespace gpu::vendor
