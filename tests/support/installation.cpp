#include "support/installation.h"

namespace tests {

namespace fs = std::filesystem;

std::string output_of(const std::vector<std::string>& command) {
    const Finished finished = run(command);
    if (finished.status != 0)
        throw std::runtime_error(command[0] + " failed:\n" + finished.out + finished.err);
    return finished.out;
}

Installation::Installation() {
    output_of({PAR_CMAKE, "--install", PAR_BUILD, "--prefix", folder.path() / "installed"});
    fs::rename(folder.path() / "installed", prefix());
}

std::string Installation::build(const fs::path& project) const {
    const fs::path copy = folder.path() / ("copy-of-" + project.filename().string());
    fs::copy(project, copy);
    output_of({PAR_CMAKE, "-S", copy, "-B", copy / "build", "-G", PAR_GENERATOR, "-DCMAKE_BUILD_TYPE=Release",
               "-DCMAKE_PREFIX_PATH=" + prefix(), std::string("-DCMAKE_C_COMPILER=") + PAR_C_COMPILER,
               std::string("-DCMAKE_C_FLAGS=") + PAR_C_FLAGS});
    output_of({PAR_CMAKE, "--build", copy / "build"});
    return copy / "build";
}

}  // namespace tests
