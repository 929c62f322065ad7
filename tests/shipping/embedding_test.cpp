// libpar as a part of another project's build.
#include "shipping/main_job.h"
#include "support/catch.h"
#include "support/client.h"
#include "support/installation.h"
#include "support/snippets.h"

using namespace tests;
namespace fs = std::filesystem;

namespace {

void copy_source(const fs::path& copy) {
    fs::create_directory(copy);
    for (const auto& entry : fs::directory_iterator(PAR_SOURCE)) {
        const std::string name = entry.path().filename();
        if (!name.starts_with('.') && !name.starts_with("build"))
            fs::copy(entry, copy / name, fs::copy_options::recursive);
    }
}

// A configured project without a build type, which takes libpar as the docs' block with `way` in it does.
struct Embedding {
    Embedding(const std::string& way, const std::string& after, const std::string& before = "") {
        write_project(project, before + snippet("docs/shipping.md", way) + after);
        const std::string source = project.path() / "libpar";
        copy_source(source);
        if (way == "FetchContent") {
            output_of({"sh", "-ec",
                       "git init -qb main; git add .; "
                       "git -c user.name=test -c user.email= -c commit.gpgsign=false commit -qm test"},
                      {}, source);
        }
        build =
            configure(project.path(), {"-DLIBPAR_URL=file://" + source, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
                                       "-DPar_ENABLE_HIP=OFF", "-DPar_ENABLE_CUDA=OFF"});
    }

    std::string command_for(const std::string& object) const {
        const std::string commands = read_file(build + "/compile_commands.json");
        const size_t end = commands.find(object);
        REQUIRE(end != std::string::npos);
        const size_t start = commands.rfind('\n', end);
        return commands.substr(start, end - start);
    }

    TemporaryFolder project;
    std::string build;
};

}  // namespace

TEST_CASE("an embedded libpar is optimised, builds no extras, and leaves its user's flags alone",
          "[embedding]") {
    if (!is_installed("git")) SKIP_TEST("it needs git");
    const Embedding embedding(GENERATE("add_subdirectory", "FetchContent"), "");
    const std::string commands = read_file(embedding.build + "/compile_commands.json");
    CHECK_CONTAINS(embedding.command_for("/sort.cpp.o"), " -O3 ");
    for (const char* flag : {" -O", " -W", " -f", " -D", " -std"})
        CHECK(embedding.command_for("/app.c.o").find(flag) == std::string::npos);
    for (const char* extra : {"/tests/", "/bench/", "/examples/", "/tools/"})
        CHECK(commands.find(extra) == std::string::npos);
    CHECK(!fs::exists(embedding.build + "/CPackConfig.cmake"));
    output_of({PAR_CMAKE, "--install", embedding.build, "--prefix", embedding.project.path() / "installed"});
    CHECK(!fs::exists(embedding.project.path() / "installed"));
}

TEST_CASE("the including project's settings change neither libpar's floats nor where its files are",
          "[embedding]") {
    const Embedding embedding("add_subdirectory", R"(
        file(GENERATE OUTPUT files CONTENT "$<TARGET_FILE:par::par> $<TARGET_FILE:par_cpp>"))",
                              R"(
        set(CMAKE_BUILD_TYPE Debug)
        set(CMAKE_DEBUG_POSTFIX d)
        set(CMAKE_LIBRARY_OUTPUT_DIRECTORY_DEBUG elsewhere)
        set(CMAKE_UNITY_BUILD ON)
        add_compile_options(-ffast-math)
        )");
    const std::string folder = embedding.build + "/libpar/lib";
    CHECK(read_file(embedding.build + "/files") == folder + "/libpar.so.1 " + folder + "/par/cpp.so");
    const std::string command = embedding.command_for("/sort.cpp.o");
    REQUIRE(command.find(" -ffast-math ") != std::string::npos);
    CHECK_CONTAINS(command.substr(command.find(" -ffast-math ")), " -fno-fast-math ");
}

TEST_CASE("an option in capitals is refused, with its right spelling", "[embedding]") {
    const TemporaryFolder build;
    const Finished finished =
        run({PAR_CMAKE, "-S", PAR_SOURCE, "-B", build.path(), "-G", PAR_GENERATOR, "-DPAR_INSTALL=OFF"});
    CHECK(finished.status != 0);
    CHECK_CONTAINS(finished.err, "It is spelled Par_INSTALL");
}

TEST_CASE("add_subdirectory builds the plugins, and the program finds them", "[embedded builds]") {
    const Embedding embedding("add_subdirectory", "");
    output_of({PAR_CMAKE, "--build", embedding.build, "--parallel", "2"});
    check_main_job({embedding.build + "/app"}, kBest, embedding.build + "/libpar/lib/par");
}

TEST_CASE("FetchContent does too, and its libpar can be put beside the program", "[embedded builds]") {
    if (!is_installed("git")) SKIP_TEST("it needs git");
    const Embedding embedding("FetchContent", "par_copy_beside(app)\n");
    output_of({PAR_CMAKE, "--build", embedding.build, "--parallel", "2"});
    check_main_job({embedding.build + "/app"}, kBest, embedding.build + "/par");
    fs::remove(embedding.build + "/libpar.so.1");
    check_main_job({embedding.build + "/app"}, kBest, embedding.build + "/_deps/par-build/lib/par");
}
