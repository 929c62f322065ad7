// What CPack makes.
#include <sstream>
#include <stdexcept>

#include "shipping/main_job.h"
#include "support/catch.h"
#include "support/client.h"
#include "support/contexts.h"
#include "support/installation.h"
#include "support/snippets.h"

using namespace tests;
namespace fs = std::filesystem;

namespace {

// Runs the docs' command for this generator, and returns the folder with its packages.
fs::path make_packages(const TemporaryFolder& folder, const std::string& generator) {
    const std::string commands = snippet("docs/shipping.md", "cpack");
    const size_t start = commands.find(" -G " + generator);
    fs::copy(PAR_BUILD "/CPackConfig.cmake", folder.path());
    output_of({"sh", "-ec", PAR_CPACK + commands.substr(start, commands.find('\n', start) - start)}, {},
              folder.path());
    return folder.path() / "packages";
}

fs::path file_starting_with(const fs::path& folder, const std::string& start) {
    for (const auto& entry : fs::directory_iterator(folder)) {
        if (entry.path().filename().string().starts_with(start)) return entry;
    }
    throw std::runtime_error("no file starts with " + start);
}

fs::path build_application(const TemporaryFolder& project, const fs::path& prefix) {
    write_project(project, snippet("docs/shipping.md", "find_package"));
    const std::string build = configure(project.path(), {"-DCMAKE_PREFIX_PATH=" + prefix.string(),
                                                         "-DCMAKE_BUILD_RPATH=$ORIGIN/../" PAR_LIBDIR});
    output_of({PAR_CMAKE, "--build", build});
    return build + "/app";
}

void copy_c_and_cpp_runtimes(const fs::path& root) {
    std::istringstream words(output_of({"ldd", PAR_LIBRARY}));
    for (std::string word; words >> word;) {
        if (!word.starts_with('/')) continue;
        const fs::path copy = root.string() + word;
        fs::create_directories(copy.parent_path());
        fs::copy_file(word, copy);
    }
}

}  // namespace

TEST_CASE("the moved tarball runs in a root that has only the C and C++ runtimes", "[packages]") {
    const TemporaryFolder folder;
    const TemporaryFolder root;
    const fs::path tarball = file_starting_with(make_packages(folder, "TGZ"), "libpar-");
    const fs::path tree = root.path() / "moved";
    fs::create_directory(tree);
    output_of({"tar", "xf", tarball, "--strip-components=1", "-C", tree});
    const TemporaryFolder project;
    fs::copy(build_application(project, tree), tree / "bin");
    check_main_job({tree / "bin/app"}, kBest, tree / PAR_LIBDIR "/par");

    if (run({"unshare", "--map-root-user", "--root=/", "true"}).status != 0)
        SKIP_TEST("this user cannot change the root");
    copy_c_and_cpp_runtimes(root.path());
    // The linker finds $ORIGIN through /proc, which this root lacks too.
    const auto inside = [&](const std::string& program) {
        return std::vector<std::string>{"env",
                                        "LD_ORIGIN_PATH=/moved/bin",
                                        "unshare",
                                        "--map-root-user",
                                        "--root=" + root.path().string(),
                                        "/moved/bin/" + program};
    };
    check_main_job(inside("app"), "threads", "/moved/" PAR_LIBDIR "/par", root);

    std::vector<std::string> info = inside("parctl");
    info.emplace_back("info");
    const std::string printed = output_of(info);
    for (const std::string& backend : built_backends()) {
        if (backend != "cpp" && backend != "threads")
            CHECK_CONTAINS(printed, backend + ".so cannot be loaded: lib");
    }
    for (const std::string gpu : {"hip", "cuda", "opencl"}) {
        if (!fs::exists(tree / PAR_LIBDIR "/par" / (gpu + ".so"))) continue;
        std::vector<std::string> command = inside("app");
        command.insert(command.end(), {"text", "suffixes"});
        const Finished finished = run(command, {"PAR_BACKEND=" + gpu}, root.path());
        CHECK_CONTAINS(finished.out, " bytes on threads in ");
        CHECK_CONTAINS(finished.err, gpu + ": ");
    }
    CHECK(fs::exists(tree / "share/doc/libpar/notices/libhwy-dev") ==
          fs::exists("/usr/share/doc/libhwy-dev/copyright"));
}

TEST_CASE("each GPU plugin has a Debian package of its own, and the others run the main job", "[packages]") {
    if (!is_installed("dpkg-shlibdeps") || !is_installed("file")) SKIP_TEST("it needs dpkg-dev and file");
    const TemporaryFolder folder;
    const fs::path packages = make_packages(folder, "DEB");
    const auto depends = [](const fs::path& package) {
        return output_of({"dpkg-deb", "--field", package, "Depends"});
    };

    const fs::path root = folder.path() / "root";
    for (const char* name : {"libpar1_", "libpar-dev_", "parctl_"})
        output_of({"dpkg-deb", "--extract", file_starting_with(packages, name), root});
    const std::string plugins = root / "usr" / PAR_LIBDIR "/par";
    CHECK(count_lines(output_of({"ls", plugins})) == built_backends().size());
    const TemporaryFolder project;
    check_main_job({build_application(project, root / "usr")}, kBest, plugins);
    CHECK_CONTAINS(output_of({root / "usr/bin/parctl", "info"}), plugins);

    const std::string runtime_needs = depends(file_starting_with(packages, "libpar1_"));
    CHECK_CONTAINS(runtime_needs, "libstdc++6");
    for (const std::string gpu : {"hip", "cuda", "opencl"}) {
        CHECK(runtime_needs.find(gpu) == std::string::npos);
        if (!fs::exists(PAR_BUILD "/lib/par/" + gpu + ".so")) continue;
        const fs::path package = file_starting_with(packages, "libpar1-" + gpu + "_");
        CHECK_CONTAINS(depends(package), "libpar1 (= " LIBPAR_VERSION ")");
        output_of({"dpkg-deb", "--extract", package, root});
        CHECK(fs::exists(fs::path(plugins) / (gpu + ".so")));
    }
    CHECK(output_of({"find", ".", "-name", "*.so", "-printf", "x"}, {}, plugins).size() ==
          output_of({"find", ".", "-name", "*.so", "-printf", "x"}, {}, PAR_BUILD "/lib/par").size());
}
