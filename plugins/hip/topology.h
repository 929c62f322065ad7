#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace hip {

inline constexpr const char* kUnknownArchitecture = "a GPU whose architecture Linux does not report";

// The architecture of each GPU that the HIP runtime would see, such as "gfx90a", read from the kernel
// and the environment without loading that runtime. `root` is the file system's.
std::vector<std::string> visible_architectures(const std::filesystem::path& root);

}  // namespace hip
