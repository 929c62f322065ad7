#include <stdexcept>

#include "shipping/main_job.h"
#include "support/catch.h"
#include "support/client.h"
#include "support/installation.h"
#include "support/snippets.h"

using namespace tests;
namespace fs = std::filesystem;

TEST_CASE("find_package finds a tree that has been moved", "[install]") {
    const Installation installation;
    const TemporaryFolder project;
    write_project(project, snippet("docs/shipping.md", "find_package"));
    check_main_job({installation.build(project.path()) + "/app"}, kBest, installation.libraries() + "/par");
}

TEST_CASE("par::par gives a C++ project par.hpp, and the standard that it needs", "[install]") {
    const Installation installation;
    const TemporaryFolder project;
    project.write("app.cpp",
                  "#include <par/par.hpp>\nint main() { return par::reduce(std::vector{3, 4}, 0); }\n");
    project.write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.19)\nproject(User CXX)\nset(CMAKE_CXX_STANDARD 11)\n"
        "find_package(Par REQUIRED)\nadd_executable(app app.cpp)\ntarget_link_libraries(app par::par)\n");
    CHECK(run({installation.build(project.path()) + "/app"}).status == 7);
}

TEST_CASE("pkg-config finds a tree that has been moved", "[install]") {
    if (!is_installed("pkg-config")) SKIP_TEST("it needs pkg-config");
    const Installation installation;
    const TemporaryFolder project;
    write_project(project, "");
    output_of({"sh", "-ec", snippet("docs/shipping.md", "pkg-config")},
              {"PKG_CONFIG_PATH=" + installation.libraries() + "/pkgconfig"}, project.path());
    check_main_job({project.path() / "app"}, kBest, installation.libraries() + "/par");
}

TEST_CASE("an application's folder has libpar and every plugin, and can be moved", "[install]") {
    const Installation installation;
    const TemporaryFolder project;
    write_project(project, snippet("docs/shipping.md", "find_package") +
                               snippet("docs/shipping.md", "par_copy_beside"));
    const std::string build = installation.build(project.path());
    check_main_job({build + "/app"}, "mine", build + "/par");

    output_of(
        {PAR_CMAKE, "--install", build, "--prefix", project.path() / "installed", "--component", "app"});
    const std::string moved = project.path() / "moved";
    fs::rename(project.path() / "installed/bin", moved);
    for (const std::string& copy : {build, moved}) {
        CHECK(run({"diff", "--recursive", installation.libraries() + "/par", copy + "/par"}).out ==
              "Only in " + copy + "/par: mine.so\n");
    }
    fs::remove_all(installation.folder.path());
    check_main_job({moved + "/app"}, "mine", moved + "/par");
}

TEST_CASE("par_copy_beside names a mistake in its arguments", "[install]") {
    const Installation installation;
    const auto error_of = [&](const std::string& call) -> std::string {
        const TemporaryFolder project;
        write_project(project, snippet("docs/shipping.md", "find_package") + call + "\n");
        try {
            return installation.build(project.path());
        } catch (const std::runtime_error& error) {
            return error.what();
        }
    };
    CHECK_CONTAINS(error_of("par_copy_beside(app PLUGINS other)"), "\"other\", which is not a target");
    CHECK_CONTAINS(error_of("par_copy_beside(app DESTINATION bin)"), "par_copy_beside takes TARGET");
}

TEST_CASE("the guide's commands build, check and use a plugin", "[install]") {
    const Installation installation;
    const TemporaryFolder home;
    write_project(home, "");
    fs::create_directory(home.path() / "plugins");
    fs::create_symlink(PAR_BIN "/hello", home.path() / "program");
    const std::string printed =
        output_of({"sh", "-ec", "PATH=$PREFIX/bin:$PATH\n" + snippet("docs/plugins.md", "cc -shared")},
                  {"HOME=" + home.path().string(), "PREFIX=" + installation.prefix()}, home.path());
    CHECK_CONTAINS(printed, "mine passes");
    CHECK_CONTAINS(printed, "sorted on mine\n");
}
