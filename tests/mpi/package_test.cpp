#include "support/catch.h"
#include "support/installation.h"
#include "support/snippets.h"

using namespace tests;

TEST_CASE("the page's programs build against an installed tree, and run") {
    const Installation installation;
    const TemporaryFolder project;
    project.write("app.c", snippet("docs/mpi.md", "par_mpi_exclusive_scan("));
    // It is a C project, in which only a folder looks for the package first.
    std::filesystem::create_directory(project.path() / "part");
    project.write("part/second.cpp", snippet("docs/mpi.md", "par::mpi::sort("));
    project.write("part/CMakeLists.txt",
                  "find_package(Par REQUIRED COMPONENTS mpi)\n"
                  "add_executable(second second.cpp)\ntarget_link_libraries(second par::mpi)\n");
    const std::string start = "cmake_minimum_required(VERSION 3.19)\nproject(User C)\n";
    project.write("CMakeLists.txt",
                  start + "set(MPI_C_COMPILER " PAR_MPI_C_COMPILER ")\nadd_subdirectory(part)\n" +
                      snippet("docs/mpi.md", "find_package"));
    const std::string build = installation.build(project.path());
    const auto launch = [&](const char* program) {
        return output_of({PAR_MPIEXEC, "-n", "3", build + program});
    };
    const std::string printed = launch("/app");
    for (const char* offset : {"0\n", "2\n", "4\n"})
        CHECK_CONTAINS(printed, std::string("my elements start at ") + offset);
    CHECK(launch("/part/second") == "0.333333 is the least, of 7.83333 in all\n");
    CHECK(output_of({"readelf", "--dynamic", installation.libraries() + "/libpar.so"}).find("mpi") ==
          std::string::npos);

    const auto error_of = [&](const std::string& lines) -> std::string {
        const TemporaryFolder other;
        other.write("CMakeLists.txt", start + lines);
        try {
            return configure(other.path(), {"-DCMAKE_PREFIX_PATH=" + installation.prefix()});
        } catch (const std::runtime_error& error) {
            return error.what();
        }
    };
    CHECK_CONTAINS(error_of("find_package(Par REQUIRED COMPONENTS MPI)\n"), "there is no component \"MPI\"");
    CHECK_CONTAINS(
        error_of("set(CMAKE_DISABLE_FIND_PACKAGE_MPI ON)\nfind_package(Par REQUIRED COMPONENTS mpi)\n"),
        "needs an MPI");
}
