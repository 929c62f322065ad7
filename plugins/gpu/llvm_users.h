// Detects the conflict between ROCm's compiler library and PoCL. Each registers LLVM's command-line options,
// and LLVM aborts the process on the second registration, so the backend that comes second is unusable.
#pragma once

#include <link.h>

#include <cstring>
#include <string>

namespace gpu {

inline constexpr const char* kLlvmConflict =
    "HIP and PoCL cannot be in one process, since each brings LLVM's option table, and the other is loaded";

// Returns the path of a loaded library that contains `part`, or an empty string.
inline std::string loaded_library(const char* part) {
    const auto match = [](dl_phdr_info* object, size_t /*size*/, void* data) {
        const char*& name = *static_cast<const char**>(data);
        if (std::strstr(object->dlpi_name, name) == nullptr) return 0;
        name = object->dlpi_name;
        return 1;
    };
    return dl_iterate_phdr(match, static_cast<void*>(&part)) != 0 ? part : "";
}

inline bool is_loaded(const char* part) { return !loaded_library(part).empty(); }

inline bool would_rocm_abort() { return is_loaded("/libpocl.so") && !is_loaded("/libamd_comgr.so"); }

// AMD's own builds keep their LLVM private, so there is a conflict only with a shared libLLVM.
inline bool would_pocl_abort() {
    return is_loaded("/libamd_comgr.so") && is_loaded("/libLLVM") && !is_loaded("/libpocl.so");
}

}  // namespace gpu
