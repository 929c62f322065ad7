#pragma once

#include <filesystem>

#include "par/plugin.h"

namespace hip {

// Loads the worker from this folder that suits the machine's GPUs and HIP runtime, or throws with what to do.
// `root` is the root of the file system, which tests replace.
const par_plugin* load_worker(const std::filesystem::path& folder, const std::filesystem::path& root);

}  // namespace hip
