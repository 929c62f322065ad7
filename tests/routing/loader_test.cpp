#include <sys/stat.h>

#include "support/catch.h"
#include "support/client.h"
#include "support/contexts.h"

using namespace tests;
namespace fs = std::filesystem;

namespace {

const fs::path kPlugins = PAR_TEST_PLUGINS;

// libpar.so alone in the folder. The client prefers LD_LIBRARY_PATH to its own run path.
void copy_library(const TemporaryFolder& folder) {
    fs::copy_file(PAR_LIBRARY, folder.path() / "libpar.so.1");
}

}  // namespace

TEST_CASE("each kind of broken plugin has a reason, and harms nothing") {
    const TemporaryFolder folder;
    folder.write("text.so", "not a library");
    folder.write("empty.so", "");
    folder.write("cut.so", read_file(kPlugins / "good/backwards.so").substr(0, 5000));
    fs::create_directory(folder.path() / "folder.so");
    fs::create_symlink("nowhere", folder.path() / "dangling.so");
    REQUIRE(mkfifo((folder.path() / "pipe.so").c_str(), 0600) == 0);
    const std::string path =
        "PAR_PLUGIN_PATH=" + folder.path().string() + ":" + (kPlugins / "broken").string();

    const std::string listed = client({"list"}, {path}).out;
    const std::vector<std::pair<std::string, std::string>> reasons{
        {"text", "text.so is not a shared library"},
        {"empty", "empty.so is not a shared library"},
        {"cut", "cut.so is cut short"},
        {"folder", "folder.so is not a regular file"},
        {"dangling", "dangling.so is not a regular file"},
        {"pipe", "pipe.so is not a regular file"},
        {"no_entry", "does not export par_plugin_entry"},
        {"older", "it has plugin ABI 0, and this libpar has 1"},
        {"newer", "it has plugin ABI 2, and this libpar has 1"},
        {"short_table", "its table is too short"},
        {"short_executor", "its executor part lacks run"},
        {"needs_newer_core", "it needs libpar 9"},
        {"failing_probe", "no accelerator was found"},
        {"missing_dependency", "libpar_missing.so: cannot open shared object file"},
    };
    for (const auto& [name, reason] : reasons) {
        CHECK_CONTAINS(listed, reason);
        const Finished named = client({"sort"}, {path, "PAR_BACKEND=" + name});
        CHECK(named.out == sorted_on(kBest));
        CHECK(count_lines(named.err) == 1);
        CHECK_CONTAINS(named.err, reason);
        CHECK_CONTAINS(client({"sort"}, {path, "PAR_BACKEND=" + name, "PAR_STRICT=1"}).out,
                       "PAR_ERROR_UNAVAILABLE");
    }
    const Finished unnamed = client({"sort"}, {path, "PAR_STRICT=1"});
    CHECK(unnamed.out == sorted_on(kBest));
    CHECK(unnamed.err.empty());
}

TEST_CASE("backends are listed with their files and reasons") {
    const std::string listed = client({"list"}).out;
    const fs::path shipped = fs::canonical(PAR_LIBRARY).parent_path() / "par";
    CHECK(listed.starts_with("folder " + (kPlugins / "good").string() + "\nfolder " + shipped.string() +
                             "\nhip: "));
    CHECK_CONTAINS(listed,
                   "cpp: usable, priority 10, version " LIBPAR_VERSION ", " + (shipped / "cpp.so").string());
    CHECK_CONTAINS(listed, "backwards: usable, priority -1, version 7.7");
    CHECK_CONTAINS(listed, "builtin: usable");

    par_backend_info info{.struct_size = sizeof info};
    CHECK_REJECTED(par_backend_describe("nonesuch", &info),
                   "\"nonesuch\" is no backend; there are hip, cuda");
    CHECK_REJECTED(par_backend_describe(nullptr, &info), "name is NULL");
    REQUIRE_OK(par_backend_describe(" CPP", &info));
    CHECK((info.threads == 1 && info.reason == nullptr));
}

TEST_CASE("under auto a plugin of higher priority wins") {
    CHECK(client({"sort"}, {"PAR_PLUGIN_PATH=" + (kPlugins / "preferred").string()}).out ==
          sorted_on("eager"));
}

TEST_CASE("the first file of a name wins") {
    const TemporaryFolder folder;
    fs::copy_file(kPlugins / "good/backwards.so", folder.path() / "CPP.so");
    CHECK_CONTAINS(client({"list"}, {"PAR_PLUGIN_PATH=/nowhere:" + folder.path().string()}).out,
                   "cpp: usable, priority 10, version 7.7");
}

TEST_CASE("the working directory is searched only if the path names it") {
    const TemporaryFolder folder;
    fs::copy_file(kPlugins / "good/backwards.so", folder.path() / "omp.so");
    for (const std::string path : {"", ":", "::/nowhere:"}) {
        const Finished finished = client({"list"}, {"PAR_PLUGIN_PATH=" + path}, folder.path());
        CHECK(finished.out.find("7.7") == std::string::npos);
    }
    CHECK_CONTAINS(client({"list"}, {"PAR_PLUGIN_PATH=."}, folder.path()).out,
                   "omp: usable, priority 20, version 7.7");
}

TEST_CASE("a path that no shell has expanded means the home folder, or is ignored with the reason") {
    const std::string home = "HOME=" + kPlugins.string();
    for (const std::string path : {"~/good", "$HOME/good", "${HOME}/good", "\"~/good:~/good\"", "'~/good'"}) {
        const Finished finished =
            client({"sort"}, {"PAR_PLUGIN_PATH=" + path, home, "PAR_BACKEND=backwards"});
        CHECK(finished.out == sorted_on("backwards"));
        CHECK(finished.err.empty());
    }
    for (const std::string path : {"~someone/good", "$PLUGINS/good"})
        CHECK_CONTAINS(client({"sort"}, {"PAR_PLUGIN_PATH=" + path, home}).err,
                       '"' + path + "\", which is ignored: no shell has expanded it");
    CHECK_CONTAINS(client({"sort"}, {"PAR_PLUGIN_PATH=~/good", "HOME="}).err, "HOME is not set");
}

TEST_CASE("with no plugin the core does the work, and says where it looked") {
    const TemporaryFolder folder;
    copy_library(folder);
    const std::vector<std::string> alone{"LD_LIBRARY_PATH=" + folder.path().string(),
                                         "PAR_PLUGIN_PATH=/nowhere"};
    const Finished finished = client({"sort", "sort"}, alone);
    CHECK(finished.out == sorted_on("builtin") + sorted_on("builtin"));
    CHECK(
        finished.err ==
        "libpar warn: cannot look for plugins in /nowhere: No such file or directory; check PAR_PLUGIN_PATH\n"
        "libpar warn: no usable host plugin is in /nowhere, " +
            (folder.path() / "par").string() + "; using builtin\n");
    CHECK_CONTAINS(client({"sort"}, {alone[0], alone[1], "PAR_STRICT=1"}).out, "PAR_ERROR_UNAVAILABLE");
}

TEST_CASE("plugins are found beside a library that has been moved") {
    const TemporaryFolder folder;
    copy_library(folder);
    fs::create_directory(folder.path() / "par");
    fs::copy_file(kPlugins / "preferred/eager.so", folder.path() / "par/moved.so");
    CHECK(client({"sort"}, {"LD_LIBRARY_PATH=."}, folder.path()).out == sorted_on("moved"));
}

TEST_CASE("shipped plugins are opened only as far as a call needs") {
    // Only under auto may a large sort look for a GPU.
    for (const auto& [step, backend] : {std::pair("small", "auto"), std::pair("sort", "host")}) {
        const Finished finished =
            client({step}, {"PAR_LOG=info", "PAR_PLUGIN_PATH=", std::string("PAR_BACKEND=") + backend});
        CHECK(count_lines(finished.err) == 1);
        CHECK_CONTAINS(finished.err, "/" + kBest + ".so\n");
    }
}

TEST_CASE("plugins with older and newer tables work") {
    for (const std::string name : {"older_tables", "newer_tables"}) {
        CHECK(client({"sort"}, {"PAR_PLUGIN_PATH=" + (kPlugins / "versions").string(), "PAR_BACKEND=" + name,
                                "PAR_STRICT=1"})
                  .out == sorted_on(name));
    }
}
