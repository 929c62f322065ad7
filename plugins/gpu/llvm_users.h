// Detects the conflict between ROCm's compiler library and PoCL. Each registers LLVM's command-line options,
// and if they share one libLLVM, it aborts the process on the second registration. AMD's own builds keep
// their LLVM private, but a distribution's may not.
#pragma once

#include <filesystem>

namespace gpu {

inline constexpr const char* kLlvmConflict =
    "this HIP and this PoCL share one libLLVM, which would abort the process, and the other is loaded; "
    "use only one of them, or AMD's own build of ROCm";

// The library that is about to be loaded is looked for in `folder`, unless that is empty, and then in the
// linker's path.
bool would_rocm_abort(const std::filesystem::path& folder);
bool would_pocl_abort(const std::filesystem::path& folder);

}  // namespace gpu
