// The suffix array example, as a user's application.
#pragma once

#include "support/process.h"

namespace tests {

// Writes app.c, the example pool as mine.c, and a CMakeLists.txt with these commands.
void write_project(const TemporaryFolder& folder, const std::string& commands);

// `command` must give the same suffix array as this build's example, on `backend`, with the libpar whose
// plugins are in `plugins`. Its files are in `root`, which it sees as the working directory.
void check_main_job(std::vector<std::string> command, const std::string& backend, const std::string& plugins,
                    const TemporaryFolder& root = {});

}  // namespace tests
