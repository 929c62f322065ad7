#include "gpu/llvm_users.h"

#include <algorithm>

#include "gpu/libraries.h"

namespace gpu {
namespace {

namespace fs = std::filesystem;

constexpr const char* kComgr = "/libamd_comgr.so";
constexpr const char* kPocl = "/libpocl.so";

std::string shared_llvm_of(const fs::path& library) {
    for (const std::string& name : needed_libraries(library)) {
        if (name.starts_with("libLLVM")) return name;
    }
    return "";
}

bool would_abort(const char* newcomer, const fs::path& folder, const char* resident) {
    const std::string llvm = shared_llvm_of(loaded_library(resident));
    if (llvm.empty() || !loaded_library(newcomer).empty()) return false;
    std::vector<fs::path> folders = linker_folders();
    if (!folder.empty()) folders.insert(folders.begin(), folder);
    for (const fs::path& candidate : folders) {
        const std::vector<std::string> files = matching_files({candidate.string() + newcomer + '*'});
        if (!files.empty()) return std::ranges::count(files, llvm, shared_llvm_of) != 0;
    }
    // The linker may know of one that cannot be examined here.
    return true;
}

}  // namespace

bool would_rocm_abort(const fs::path& folder) { return would_abort(kComgr, folder, kPocl); }
bool would_pocl_abort(const fs::path& folder) { return would_abort(kPocl, folder, kComgr); }

}  // namespace gpu
