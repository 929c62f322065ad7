// Finds shared libraries, and reads their ELF files without loading them.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace gpu {

// Returns the files that match these shell patterns, in their order.
std::vector<std::string> matching_files(const std::vector<std::string>& patterns);

// Returns the path of a loaded library that contains `part`, or an empty one.
std::filesystem::path loaded_library(const char* part);

// Returns the folders of LD_LIBRARY_PATH and the system's, but not those that only ld.so.conf names.
std::vector<std::filesystem::path> linker_folders();

// A file that is missing or damaged has none of these.
std::vector<std::string> note_segments(const std::filesystem::path& library);
std::vector<std::string> needed_libraries(const std::filesystem::path& library);

}  // namespace gpu
