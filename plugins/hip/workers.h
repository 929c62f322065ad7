// A worker is the part of the plugin that is built for one major version of ROCm. Loading one registers its
// kernels with the runtime, which may abort, so what it needs is read from an ELF note in its file.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace hip {

struct Worker {
    std::filesystem::path file;
    std::string version;        // of libpar
    std::string runtime;        // the soname of the HIP runtime
    std::string architectures;  // those with kernels, separated by spaces
    std::string placeholders;   // those with an empty code object
};

// Returns the workers in the folder, with the one for the newest ROCm first.
std::vector<Worker> list_workers(const std::filesystem::path& folder);

}  // namespace hip
