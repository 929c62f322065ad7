#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace tests {

inline constexpr bool kIsEmulated = sizeof PAR_EMULATOR > 1;

// Removed with all that is in it.
class TemporaryFolder {
public:
    TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder();

    const std::filesystem::path& path() const { return path_; }

    // Makes the file's folders too, and returns its path.
    std::string write(const std::string& name, const std::string& contents) const;

private:
    std::filesystem::path path_;
};

std::string read_file(const std::filesystem::path& path);

struct Finished {
    int status;  // the exit code, or 128 plus the signal
    std::string out;
    std::string err;
};

// `environment` has entries like "NAME=value". No PAR_* or OMP_* variable is inherited.
Finished run(const std::vector<std::string>& command, const std::vector<std::string>& environment = {},
             const std::string& folder = "/");

// What `work` returns, or throws, in a forked child; or how the child died.
std::string in_child(const std::function<std::string()>& work);

size_t count_lines(const std::string& text);

}  // namespace tests
