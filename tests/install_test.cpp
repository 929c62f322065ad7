#include <algorithm>
#include <array>
#include <sstream>

#include "support/catch.h"
#include "support/client.h"
#include "support/installation.h"

using namespace tests;

namespace {

std::vector<std::string> lines_with(const std::string& text, const std::string& part) {
    std::istringstream stream(text);
    std::vector<std::string> lines;
    for (std::string line; std::getline(stream, line);) {
        if (line.find(part) != std::string::npos) lines.push_back(line);
    }
    return lines;
}

}  // namespace

TEST_CASE("libpar.so exports only par_*, versioned, and needs only the C and C++ runtimes") {
    const std::vector<std::string> symbols =
        lines_with(output_of({"nm", "-D", "--defined-only", "--format=just-symbols", PAR_LIBRARY}), "");
    CHECK(symbols.size() > 30);
    for (const std::string& symbol : symbols) {
        CAPTURE(symbol);
        CHECK((symbol.starts_with("PAR_") ||
               (symbol.starts_with("par_") && symbol.find("@@PAR_") != symbol.npos)));
    }
    const std::vector<std::string> needed = lines_with(output_of({"readelf", "-d", PAR_LIBRARY}), "NEEDED");
    CHECK(!needed.empty());
    for (const std::string& line : needed) {
        const std::array allowed{"[libc.",    "[libm.",  "[libstdc++.",  "[libgcc_s.",
                                 "[ld-linux", "[libdl.", "[libpthread.", "san.so"};
        CAPTURE(line);
        CHECK(std::ranges::any_of(allowed,
                                  [&](const char* name) { return line.find(name) != std::string::npos; }));
    }
}

TEST_CASE("an installed tree can be moved, and a CMake project builds and runs against it") {
    const Installation installation;
    installation.folder.write("user/hello.c", read_file(PAR_SOURCE "/examples/hello.c"));
    installation.folder.write(
        "user/CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.25)\nproject(User C)\nfind_package(Par REQUIRED)\n"
        "add_executable(hello hello.c)\ntarget_link_libraries(hello par::par)\n");
    const Finished finished = run({installation.build(installation.folder.path() / "user") + "/hello"},
                                  {"PAR_STRICT=1", "PAR_LOG=info"});
    CHECK_CONTAINS(finished.out, "sorted on " + kBest);
    CHECK_CONTAINS(finished.err, "opened " + installation.prefix());
}
