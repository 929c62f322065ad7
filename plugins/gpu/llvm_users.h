// Detects the conflict between ROCm's compiler library and PoCL. Each registers LLVM's command-line options,
// and LLVM aborts the process on the second registration, so the backend that comes second is unusable.
#pragma once

#include <link.h>

#include <cstring>

namespace gpu {

inline constexpr const char* kLlvmConflict =
    "HIP and PoCL cannot be in one process, since each brings LLVM's option table, and the other is loaded";

inline bool is_loaded(const char* library) {
    const auto matches = [](dl_phdr_info* object, size_t /*size*/, void* name) {
        return std::strstr(object->dlpi_name, *static_cast<const char**>(name)) != nullptr ? 1 : 0;
    };
    return dl_iterate_phdr(matches, static_cast<void*>(&library)) != 0;
}

inline bool would_rocm_abort() { return is_loaded("/libpocl.so") && !is_loaded("/libamd_comgr.so"); }

// AMD's own builds keep their LLVM private, so there is a conflict only with a shared libLLVM.
inline bool would_pocl_abort() {
    return is_loaded("/libamd_comgr.so") && is_loaded("/libLLVM") && !is_loaded("/libpocl.so");
}

}  // namespace gpu
