// ROCm's compiler library and PoCL each register LLVM's options, and LLVM aborts the process when the
// second does. Whichever backend comes second is therefore unusable.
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

// AMD's own builds keep their LLVM to themselves.
inline bool would_pocl_abort() {
    return is_loaded("/libamd_comgr.so") && is_loaded("/libLLVM") && !is_loaded("/libpocl.so");
}

}  // namespace gpu
