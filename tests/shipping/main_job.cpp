#include "shipping/main_job.h"

#include "support/catch.h"
#include "support/installation.h"

namespace tests {

void write_project(const TemporaryFolder& folder, const std::string& commands) {
    folder.write("app.c", read_file(PAR_SOURCE "/examples/suffix_array.c"));
    folder.write("mine.c", read_file(PAR_SOURCE "/examples/plugins/pool/pool.c"));
    folder.write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.10)\nproject(User C)\n" + commands);
}

void check_main_job(std::vector<std::string> command, const std::string& backend, const std::string& plugins,
                    const TemporaryFolder& root) {
    // Large enough for threads.
    std::string text;
    for (unsigned number = 0; number < 100'000; ++number) text += std::to_string(number * number % 9973);
    root.write("text", text);
    output_of({PAR_BIN "/suffix_array", "text", "expected"}, {"PAR_BACKEND=builtin"}, root.path());

    command.insert(command.end(), {"text", "suffixes"});
    const Finished finished = run(command, {"PAR_STRICT=1", "PAR_LOG=info"}, root.path());
    CAPTURE(command, finished.out, finished.err);
    REQUIRE(finished.status == 0);
    CHECK_CONTAINS(finished.out, " bytes on " + backend + " in ");
    CHECK_CONTAINS(finished.err, "opened " + plugins + "/" + backend + ".so");
    const std::string suffixes = read_file(root.path() / "suffixes");
    CHECK(suffixes.size() == 4 * text.size());
    CHECK((suffixes == read_file(root.path() / "expected")));
}

}  // namespace tests
