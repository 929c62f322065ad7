#include "support/installation.h"

namespace tests {

namespace fs = std::filesystem;

std::string output_of(const std::vector<std::string>& command, const std::vector<std::string>& environment,
                      const std::string& folder) {
    const Finished finished = run(command, environment, folder);
    if (finished.status != 0)
        throw std::runtime_error(command[0] + " failed:\n" + finished.out + finished.err);
    return finished.out;
}

bool is_installed(const std::string& program) {
    return run({"sh", "-c", "command -v " + program}).status == 0;
}

std::string configure(const fs::path& project, const std::vector<std::string>& options) {
    std::vector<std::string> command{PAR_CMAKE, "-S", project, "-B", project / "build", "-G", PAR_GENERATOR};
    command.insert(command.end(), options.begin(), options.end());
    output_of(command, {"CC=" PAR_C_COMPILER, "CXX=" PAR_CXX_COMPILER, "CFLAGS=" PAR_C_FLAGS});
    return project / "build";
}

Installation::Installation() {
    output_of({PAR_CMAKE, "--install", PAR_BUILD, "--prefix", folder.path() / "installed"});
    fs::rename(folder.path() / "installed", prefix());
}

std::string Installation::build(const fs::path& project) const {
    const fs::path copy = folder.path() / ("copy-of-" + project.filename().string());
    fs::copy(project, copy, fs::copy_options::recursive);
    std::string build = configure(copy, {"-DCMAKE_BUILD_TYPE=Release", "-DCMAKE_PREFIX_PATH=" + prefix()});
    output_of({PAR_CMAKE, "--build", build});
    return build;
}

}  // namespace tests
