// That the benchmark runs and reports what it measured. No figure is judged here.
#include <nlohmann/json.hpp>
#include <sstream>

#include "support/catch.h"
#include "support/process.h"

using nlohmann::json;

namespace {

tests::Finished bench(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {PAR_BIN "/par-bench", "--rounds=1", "--threads=2"});
    return tests::run(arguments);
}

json figures_of(std::vector<std::string> arguments) {
    const tests::TemporaryFolder folder;
    const std::string path = folder.path() / "figures.json";
    arguments.push_back("--json=" + path);
    const tests::Finished finished = bench(arguments);
    INFO(finished.err);
    REQUIRE(finished.status == 0);
    return json::parse(tests::read_file(path));
}

double rate_of(const json& result, const std::string& name) {
    for (const json& timing : result.at("timings")) {
        if (timing.at("name") == name) return timing.at("million_per_second");
    }
    return 0;
}

}  // namespace

TEST_CASE("every peer of each family gets a right result") {
    const json figures = figures_of({"--size=3000", "--backends=omp", "--slow-peers", "--only", "sort u64",
                                     "sort f32, 1% NaN", "pairs u32", "argsort u64", "scan f32", "min f32",
                                     "dot product", "Morton", "polynomial"});
    REQUIRE(figures.at("results").size() == 9);
    for (const json& result : figures.at("results")) {
        CAPTURE(result.at("work"));
        CHECK(rate_of(result, "libpar omp") > 0);
        CHECK(rate_of(result, "std, parallel") > 0);
    }
}

TEST_CASE("a target's ratio is that of the two rates that it names") {
    const json figures =
        figures_of({"--targets", "--size=1e3", "--backends=omp", "--only", "sum f32", "sort u32"});
    REQUIRE(figures.at("targets").size() == 2);
    for (size_t index = 0; index < 2; ++index) {
        const json& result = figures.at("results").at(index);
        const json& row = figures.at("targets").at(index);
        const json& cell = row.at("cells").at(0);
        const double ratio = rate_of(result, "libpar omp") / rate_of(result, cell.at("rival"));
        CHECK(cell.at("ratio").get<double>() == ratio);
        CHECK(cell.at("met").get<bool>() == (ratio >= row.at("target").get<double>()));
    }
    CHECK(figures.at("targets").at(1).at("cells").at(0).at("rival") == "std, parallel");
}

TEST_CASE("first calls are timed in new processes, and a chart is drawn") {
    const tests::TemporaryFolder folder;
    const std::string chart = folder.path() / "chart.svg";
    const json figures = figures_of({"--first-call", "--size=1e4", "--backends=cpp", "--peers=vqsort",
                                     "--chart=" + chart, "--only=sort u32"});
    CHECK(figures.at("results").at(0).at("first_call") == true);
    CHECK(rate_of(figures.at("results").at(0), "libpar cpp") > 0);
    for (const char* label : {"sort u32, 1e4", "libpar cpp", "vqsort"})
        CHECK_CONTAINS(tests::read_file(chart), label);
}

TEST_CASE("each of the docs' commands runs, at a small size", "[.][commands]") {
    const tests::TemporaryFolder folder;
    std::istringstream lines(tests::read_file(PAR_SOURCE "/docs/performance.md"));
    size_t commands = 0;
    for (std::string line; std::getline(lines, line);) {
        if (!line.starts_with("build/release/bin/par-bench ")) continue;
        line.replace(0, line.find("/par-bench"), PAR_BIN);
        if (const size_t start = line.find(" --size "); start != std::string::npos)
            line.erase(start, line.find(" --", start + 1) - start);
        const tests::Finished finished = tests::run({"sh", "-c", line + " --size 1e3"}, {}, folder.path());
        CAPTURE(line, finished.err);
        CHECK(finished.status == 0);
        CHECK_CONTAINS(finished.out, "libpar omp");
        ++commands;
    }
    CHECK(commands > 0);
}

TEST_CASE("the benchmark names what is wrong with its arguments") {
    const auto complaint = [](const std::vector<std::string>& arguments) {
        const tests::Finished finished = bench(arguments);
        CHECK(finished.status == 1);
        return finished.err;
    };
    CHECK_CONTAINS(complaint({"--only=bogosort"}), "no work's name contains \"bogosort\"");
    CHECK_CONTAINS(complaint({"--targets", "--size=123"}), "no such work, size and backend");
    CHECK_CONTAINS(complaint({"--json=/nowhere/figures.json"}), "cannot write /nowhere/figures.json");
    CHECK_CONTAINS(complaint({"--only=sum f32", "--size=10", "--backends=absent"}), "absent");
}
