// The example plugins, as someone outside the project would build and use them.
#include "support/catch.h"
#include "support/client.h"
#include "support/installation.h"
#include "support/parctl.h"
#include "support/snippets.h"

using namespace tests;
namespace fs = std::filesystem;

namespace {

// Built against the installed package, and copied alone into a folder.
struct DroppedIn {
    explicit DroppedIn(const std::string& name) {
        const fs::path built =
            fs::path(installation.build(PAR_SOURCE "/examples/plugins/" + name)) / (name + ".so");
        CHECK(output_of({"readelf", "-d", built}).find("libpar") == std::string::npos);
        fs::copy_file(built, folder.path() / built.filename());
        const Finished checked =
            run({installation.prefix() + "/bin/parctl", "check", name, "--json"}, {path});
        INFO(checked.out << checked.err);
        REQUIRE(checked.status == 0);
        result = nlohmann::json::parse(checked.out)["backends"][0];
    }

    Installation installation;
    TemporaryFolder folder;
    std::string path = "PAR_PLUGIN_PATH=" + folder.path().string();
    nlohmann::json result;
};

}  // namespace

TEST_CASE("the thread pool runs an unchanged binary, and passes every check") {
    const DroppedIn pool("pool");
    CHECK((pool.result["passed"] > 10'000 && pool.result["declined"] == 0 && pool.result["not_run"] == 0));
    CHECK(run({PAR_BIN "/hello"}, {pool.path}).out == "-1 0.5 2 3.5, sorted on pool\n");
    const Finished finished = client({"sort", "process"}, {pool.path, "PAR_NUM_THREADS=3", "PAR_STRICT=1"});
    CHECK(finished.out.starts_with(sorted_on("pool") + "running=3 "));
}

TEST_CASE(
    "the radix sort replaces one algorithm in an unchanged binary, and passes the checks that it takes") {
    const DroppedIn radix("radix32");
    CHECK(entry_with(radix.result["families"], "name", "sort")["passed"] > 200);
    CHECK(entry_with(radix.result["families"], "name", "reduce")["passed"] == 0);
    CHECK(run({PAR_BIN "/hello"}, {radix.path}).out == "-1 0.5 2 3.5, sorted on radix32\n");

    const auto suffix_array = [&](const std::string& backend) {
        return run({PAR_BIN "/suffix_array", PAR_SOURCE "/README.md"},
                   {radix.path, "PAR_BACKEND=" + backend});
    };
    for (const std::string backend : {"auto", "radix32,host"}) {
        const Finished finished = suffix_array(backend);
        CHECK_CONTAINS(finished.out, " on " + kBest + " in ");
        CHECK(finished.err.empty());
    }
    CHECK_CONTAINS(suffix_array("radix32").err,
                   "par_sort_by_key: radix32 declines: it sorts only 32-bit keys without values; the host "
                   "backend runs it");
}

TEST_CASE("the guide shows the thread pool's real entry point") {
    const std::string source = read_file(PAR_SOURCE "/examples/plugins/pool/pool.c");
    CHECK_CONTAINS(read_file(PAR_SOURCE "/docs/plugins.md"),
                   source.substr(source.find("const par_plugin* par_plugin_entry")));
}

TEST_CASE("the guide's table with run compiles") {
    const TemporaryFolder folder;
    const std::string source =
        folder.write("table.c", "#include <par/plugin.h>\npar_status run(const par_request* request);\n" +
                                    snippet("docs/plugins.md", ".capabilities"));
    const std::string headers = "-I" PAR_SOURCE "/include";
    const Finished compiled = run({PAR_C_COMPILER, "-std=c99", "-Werror", "-fsyntax-only", headers, source});
    INFO(compiled.err);
    CHECK(compiled.status == 0);
}
