// The worked examples: whole jobs that are right on each backend, and stay on a device between their steps.
#include <sstream>

#include "support/catch.h"
#include "support/contexts.h"
#include "support/process.h"

using namespace tests;

namespace {

struct Example {
    std::string name;
    std::string device_size;  // enough for several work groups, and quick on a slow device
    std::string first_line;
    std::string traffic;  // as traffic_in gives it: each job's calls, and then its results
};

const std::vector<Example> kExamples = {
    {"cell_list", "30000", "5 particles in 4 cells: order [1, 3, 0, 2, 4], offsets [0, 2, 2, 4, 5]\n",
     "cDDDDcDDDD"},
    {"sparse_matrix", "30000",
     "5 entries in 4 rows: rows [0, 2, 2, 3, 4], columns [0, 2, 1, 0], values [2, 4, 4, 5]\n", "cDDDDcDDDD"},
    {"query", "30000", "", "cDD"},
    {"cell_list_cpp", "30000", "", "cDDDD"},
    {"query_cpp", "30000", "", "cDD"},
    {"pricing_summary_cpp", "30000", "", "cDDDDDD"},
    {"stencil", "20", "", "cDcD"}};

Finished run_strictly(const std::vector<std::string>& command, const std::string& backend,
                      const std::string& plugins) {
    const std::string path = "PAR_PLUGIN_PATH=" PAR_TEST_PLUGINS "/" + plugins;
    const std::string cache = "PAR_CACHE_DIR=" PAR_BUILD "/kernel-cache";
    return run(command, {"PAR_BACKEND=" + backend, "PAR_STRICT=1", "PAR_LOG=debug", path, cache});
}

// Returns the debug log. With no size, the example takes its own.
std::string check_example(const Example& example, const std::string& backend, const std::string& size) {
    std::vector<std::string> command = {PAR_BIN "/" + example.name};
    if (!size.empty()) command.push_back(size);
    const Finished finished = run_strictly(command, backend, "devices");
    CAPTURE(example.name, backend, size, finished.out, finished.err);
    CHECK(finished.status == 0);
    CHECK(finished.out.starts_with(example.first_line));
    CHECK(finished.out.ends_with(": right on " + backend + "\n"));
    return finished.err;
}

// A letter for each event in a debug log: c for calls in a row on the device, H for a call anywhere else,
// and D for a download of more than a count. Small downloads that outnumber the calls could carry an array,
// so they add an S.
std::string traffic_in(const std::string& log, const std::string& device) {
    constexpr size_t kCountBytes = 8;
    const std::string copy = "copy of ";
    std::string traffic;
    size_t calls = 0;
    size_t small_downloads = 0;
    std::istringstream lines(log);
    for (std::string line; std::getline(lines, line);) {
        const auto has = [&](const std::string& part) { return line.find(part) != std::string::npos; };
        if (has(copy) && line.ends_with(" to the host")) {
            const bool is_small = std::stoull(line.substr(line.find(copy) + copy.size())) <= kCountBytes;
            if (is_small) ++small_downloads;
            if (!is_small) traffic += 'D';
        } else if (has("par_") && has(" of ") && has(" on ")) {
            ++calls;
            if (!has(" on " + device + ":")) {
                traffic += 'H';
            } else if (!traffic.ends_with('c')) {
                traffic += 'c';
            }
        }
    }
    return small_downloads > calls ? traffic + 'S' : traffic;
}

void check_on_device(const std::string& device) {
    for (const Example& example : kExamples) {
        const std::string log = check_example(example, device, example.device_size);
        CAPTURE(example.name, log);
        CHECK(traffic_in(log, device) == example.traffic);
    }
}

}  // namespace

TEST_CASE("each example is right on each host backend") {
    for (const std::string& backend : built_backends()) {
        for (const Example& example : kExamples) {
            for (const char* size : {"", "1", "37"}) check_example(example, backend, size);
        }
    }
}

TEST_CASE("each example stays on a custom device that has only sort, scan, reduce and transform") {
    check_on_device("testdev");
}

TEST_CASE("each example stays on an OpenCL device") {
#ifdef PAR_HAS_POCL
    check_on_device("opencl");
#else
    SKIP_TEST("it needs opencl.so and PoCL (pocl-opencl-icd)");
#endif
}

TEST_CASE("each example of kernels prints the same on the host and on each device that has them") {
    std::vector<std::string> backends = built_backends();
#ifdef PAR_HAS_POCL
    backends.emplace_back("opencl");
#else
    WARN("SKIPPED: opencl needs opencl.so and PoCL (pocl-opencl-icd)");
#endif
    if (std::filesystem::exists(PAR_TEST_PLUGINS "/emulated64/hip.so")) backends.emplace_back("hip");
    for (const std::string name : {"breadth_first_search", "conjugate_gradient"}) {
        for (const char* size : {"1", "5000"}) {
            std::string first;
            for (const std::string& backend : backends) {
                const Finished finished = run_strictly({PAR_BIN "/" + name, size}, backend, "emulated64");
                CAPTURE(name, backend, size, finished.out);
                REQUIRE(finished.out.ends_with(": right on " + backend + "\n"));
                const std::string result = finished.out.substr(0, finished.out.rfind(':'));
                if (first.empty()) first = result;
                CHECK(result == first);
                CHECK_CONTAINS(finished.err, " indices on " + backend);
            }
        }
    }
}

TEST_CASE("a job that leaves its device shows in the log") {
    const std::string call = "par_sort of 9 u32 on gpu:0: its arrays are there\n";
    const std::string on_host = "par_sort of 9 u32 on cpp with up to 1 thread: it is named\n";
    const std::string count = "copy of 8 bytes from gpu:0 to the host\n";
    const std::string array = "copy of 9 bytes from gpu:0 to the host\n";
    CHECK(traffic_in(call + count + call + array, "gpu") == "cD");
    CHECK(traffic_in(call + array + call + array, "gpu") == "cDcD");
    CHECK(traffic_in(call + on_host + array, "gpu") == "cHD");
    CHECK(traffic_in(call + count + count + array, "gpu") == "cDS");
}

TEST_CASE("an example refuses a size that makes no sense") {
    for (const char* size : {"0", "-5", "1e6", "", "99999999999"}) {
        const Finished finished = run({PAR_BIN "/query", size});
        CHECK(finished.status == 2);
        CHECK_CONTAINS(finished.err, "usage: ");
    }
}
