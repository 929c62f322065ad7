// Lists the AMD GPUs from sysfs and the environment, without loading the HIP runtime.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace hip {

inline constexpr const char* kUnknownArchitecture = "a GPU whose architecture Linux does not report";

// Returns the architecture of each GPU that the runtime would see, such as "gfx90a". `root` is the root of
// the file system, which tests replace.
std::vector<std::string> visible_architectures(const std::filesystem::path& root);

}  // namespace hip
