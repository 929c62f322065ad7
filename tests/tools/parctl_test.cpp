#include "support/parctl.h"

#include "support/catch.h"
#include "support/client.h"
#include "support/contexts.h"

using namespace tests;

namespace {

const std::string kPlugins = PAR_TEST_PLUGINS;

std::string path_with(const std::string& folder) { return "PAR_PLUGIN_PATH=" + kPlugins + "/" + folder; }

}  // namespace

TEST_CASE("parctl explains itself, and refuses bad usage with status 2") {
    CHECK(parctl({"--version"}).out == "parctl " LIBPAR_VERSION "\n");
    for (const std::vector<std::string>& arguments :
         {std::vector<std::string>{"--help"}, {"info", "--help"}, {"check", "-h"}, {"bench", "--help"}}) {
        const Finished help = parctl(arguments);
        CHECK(help.status == 0);
        CHECK_CONTAINS(help.out, "--json");
        CHECK_CONTAINS(help.out, "Exit codes");
    }
    const std::vector<std::pair<std::vector<std::string>, std::string>> misuses{
        {{}, "Subcommands"},
        {{"frobnicate"}, "frobnicate"},
        {{"check", "--only", "sorts"}, "sorts not in"},
        {{"bench", "--sizes", "0"}, "--sizes"},
        {{"check", "missing.so"}, "missing.so does not exist"},
        {{"check", "/etc/passwd"}, "a plugin's file is NAME.so"}};
    for (const auto& [arguments, message] : misuses) {
        const Finished finished = parctl(arguments);
        CHECK(finished.status == 2);
        CHECK_CONTAINS(finished.err, message);
    }
}

TEST_CASE("info shows every plugin, and where calls go") {
    const std::vector<std::string> environment{path_with("devices") + ":" + kPlugins + "/broken",
                                               "PAR_HOST_BACKEND=cpp"};
    const Report report = parctl_json({"info"}, environment);
    CHECK(report.status == 0);
    CHECK(report.json["search_path"][0] == kPlugins + "/devices");
    CHECK(report.json["environment"]["PAR_HOST_BACKEND"] == "cpp");
    const auto backend = [&](const std::string& name) {
        return entry_with(report.json["backends"], "name", name);
    };
    CHECK(backend("cpp")["threads"] == 1);
    CHECK(backend("cpp")["version"] == LIBPAR_VERSION);
    CHECK(backend("cpp")["instruction_set"] == describe(nullptr).instruction_set);
    CHECK(backend("testdev")["devices"][1] == "Second test device");
    CHECK(backend("testdev")["file"] == kPlugins + "/devices/testdev.so");
    CHECK(backend("failing_probe")["reason"] == "no accelerator was found");
    CHECK_CONTAINS(backend("missing_dependency")["remedy"].get<std::string>(), "ldd");

    const auto call = [&](const std::string& name) { return entry_with(report.json["calls"], "call", name); };
    CHECK(call("sort of 10 keys")["backend"] == "cpp");
    CHECK(call("sort of 1e7 keys")["where"] == "testdev:0");
    CHECK(call("sum of 1e7 numbers")["why"] == "named by PAR_HOST_BACKEND=\"cpp\"");
    CHECK(call("par_alloc")["where"] == "testdev:0");
    CHECK(call("sort of 10 keys")["how"] == "host");
    CHECK(call("sort on a device")["how"] == "native");
    CHECK(call("minmax on a device")["how"] == "composed");

    const std::string text = parctl({"info"}, environment).out;
    for (const char* part : {"device 1: Second test device", "why: no accelerator was found",
                             "to fix it: ", "sort of 1e7 keys    testdev:0: its estimate"})
        CHECK_CONTAINS(text, part);
    CHECK_CONTAINS(text, "minmax on a device  testdev:0: its arrays are there [composed]\n");
    CHECK_CONTAINS(parctl({"info"}, {path_with("families"), "PAR_BACKEND=rundev"}).out,
                   "minmax on a device  rundev:0: its arrays are there [native]\n");
}

TEST_CASE("info says why a device runs no expressions") {
    const Report report = parctl_json({"info"}, {path_with("families")});
    CHECK_CONTAINS(entry_with(report.json["backends"], "name", "movedev")["notes"].dump(),
                   "runs no expressions: ");
    CHECK(!entry_with(report.json["backends"], "name", "rundev").contains("notes"));
}

TEST_CASE("info says what is wrong with a plugin folder, and goes on") {
    const TemporaryFolder folder;
    const std::string loop = folder.path() / "loop";
    std::filesystem::create_symlink(loop, loop);
    const std::string out = parctl({"info"}, {"PAR_PLUGIN_PATH=" + loop + ":" + loop + "-absent"}).out;
    CHECK_CONTAINS(out, loop + " (Too many levels of symbolic links)");
    CHECK_CONTAINS(out, loop + "-absent (does not exist)");
    CHECK_CONTAINS(out, "cpp         usable");
}

TEST_CASE("info says why a program runs in the wrong place") {
    const Finished lenient = parctl({"info"}, {path_with("broken"), "PAR_BACKEND=newer"});
    CHECK(lenient.status == 3);
    CHECK_CONTAINS(lenient.out,
                   "warning: PAR_BACKEND=\"newer\" names no usable backend (newer: it has plugin ABI 2");
    const std::string skipped = parctl({"info"}, {path_with("good") + ":" + kPlugins + "/devices",
                                                  "PAR_BACKEND=testdev:5,compiler,cpp"})
                                    .out;
    CHECK_CONTAINS(skipped, "(testdev: it has no device 5)");
    CHECK_CONTAINS(skipped, "(compiler does not offer it: its capabilities lack PAR_CAN_SORT)");
    const Finished strict = parctl({"info"}, {"PAR_NUM_THREADS=many", "PAR_STRICT=1"});
    CHECK(strict.status == 3);
    CHECK_CONTAINS(strict.out, "FAILS: par_sort: PAR_NUM_THREADS=\"many\" makes no sense");
    CHECK_CONTAINS(strict.out, "cpp         usable");
}

TEST_CASE("a backend that crashes or hangs is reported, and the others still show") {
    const Report report =
        parctl_json({"info", "--timeout", "3"}, {path_with("deadly"), "PAR_BACKEND=crashing_probe"});
    CHECK(report.status == 1);
    CHECK(entry_with(report.json["backends"], "name", "crashing_probe")["reason"] ==
          "it crashed: Illegal instruction");
    CHECK(entry_with(report.json["backends"], "name", "hanging_probe")["reason"] ==
          "it hung: it was silent for 3 s");
    CHECK(entry_with(report.json["backends"], "name", "builtin")["state"] == "usable");
    CHECK_CONTAINS(report.json["calls"][0]["error"].get<std::string>(), "crashed");

    const Finished checked = parctl({"check", "crashing_probe", "cpp", "--only", "copy", "--max-size", "10"},
                                    {path_with("deadly")});
    CHECK(checked.status == 1);
    CHECK_CONTAINS(checked.out, "crashing_probe cannot be used: it crashed");
    CHECK_CONTAINS(checked.out, "cpp passes");
}

TEST_CASE("check fails each planted fault, with a small case") {
    struct Planted {
        const char* plugin;
        const char* family;
        const char* finding;
    };
    const auto check = [](const std::string& plugin) {
        return parctl_json({"check", kPlugins + "/faulty/" + plugin + ".so", "--max-size", "100"});
    };
    const Report flawless = check("flawless");
    CHECK(flawless.status == 0);
    CHECK(flawless.json["backends"][0]["passed"] > 1000);
    for (const Planted& planted : {Planted{"unstable", "argsort", "indices["},
                                   {"nan_first", "sort", "but should be "},
                                   {"init_twice", "reduce", "out[0] is "},
                                   {"past_end", "transform", "was written"},
                                   {"late_decline", "sort", "it changed data, and then declined"},
                                   {"handler", "sort", "a signal handler was changed"}}) {
        const Report report = check(planted.plugin);
        const std::string failure =
            entry_with(report.json["backends"][0]["families"], "name", planted.family).value("failure", "");
        CAPTURE(planted.plugin, failure);
        CHECK(report.status == 1);
        CHECK(report.json["backends"][0]["verdict"] == "fails");
        CHECK_CONTAINS(failure, planted.finding);
        CHECK(std::stoul(failure.substr(failure.find(", size ") + 7)) <= 64);
        CHECK(failure.find("...") == std::string::npos);
        CHECK_CONTAINS(failure, "expected ");
    }
    const Report crashing = check("crashing");
    const nlohmann::json& families = crashing.json["backends"][0]["families"];
    CHECK(crashing.status == 1);
    CHECK_CONTAINS(entry_with(families, "name", "argsort").value("failure", ""), "par_argsort");
    CHECK_CONTAINS(entry_with(families, "name", "argsort").value("failure", ""), "the backend crashed");
    CHECK(entry_with(families, "name", "reduce")["passed"] > 0);
}

TEST_CASE("no fallback passes a check") {
    CHECK(parctl({"check", "nonesuch"}).status == 3);
    CHECK(parctl({"check", "cpp:3"}).status == 3);
    CHECK(parctl({"check", kPlugins + "/broken/failing_probe.so"}).status == 3);
    const Finished idle =
        parctl({"check", kPlugins + "/good/failing_run.so", "--only", "sort", "--max-size", "1e5"});
    CHECK(idle.status == 1);
    CHECK_CONTAINS(idle.out, "did not run its tasks");
    CHECK_CONTAINS(
        parctl({"check", kPlugins + "/faulty/off_by_one.so", "--only", "sort", "--max-size", "1e5"}).out,
        "exactly once");
    const Finished declining =
        parctl({"check", kPlugins + "/good/compiler.so", "--only", "sort", "--max-size", "100"});
    CHECK(declining.status == 1);
    CHECK_CONTAINS(declining.out, "declined: par_sort: compiler does not offer it");
    CHECK_CONTAINS(declining.out, "compiler ran nothing");
}

TEST_CASE("bench has a cell for each backend, algorithm and size") {
    const std::vector<std::string> environment{path_with("devices") + ":" + kPlugins + "/faulty"};
    const Report report = parctl_json({"bench", "cpp", "testdev:1", "--sizes", "100,1e4"}, environment);
    CHECK(report.status == 0);
    CHECK(report.json["results"].size() == size_t{2} * 35 * 2);
    for (const nlohmann::json& cell : report.json["results"]) CHECK(cell["seconds"] > 0);

    const Finished table = parctl({"bench", "--only", "sort_u32,transform_f32", "past_end",
                                   kPlugins + "/good/compiler.so", "--sizes", "100"},
                                  environment);
    CHECK(table.status == 1);
    for (const char* part :
         {"declined", "FAILED", "transform_f32 of 100 on past_end: it failed: a wrong result"})
        CHECK_CONTAINS(table.out, part);
    CHECK(table.err.empty());
}

TEST_CASE("bench shows its progress on a terminal") {
    const std::string command = PAR_BIN "/parctl bench cpp --only sum_f32 --sizes 100";
    const Finished finished = run({"script", "--quiet", "--return", "--command", command, "/dev/null"});
    CHECK(finished.status == 0);
    CHECK_CONTAINS(finished.out, "[1/1] sum_f32 of 100 on cpp");
}
