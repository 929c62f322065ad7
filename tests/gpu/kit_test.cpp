// The folder for machines with a GPU, moved elsewhere. Its steps pass here only on the emulation.
#include <filesystem>

#include "support/catch.h"
#include "support/process.h"

namespace fs = std::filesystem;
using namespace tests;

namespace {

struct Kit {
    Kit() { fs::copy(PAR_BUILD "/gpu-kit", folder.path(), fs::copy_options::recursive); }

    Finished check_gpu(std::vector<std::string> arguments,
                       const std::vector<std::string>& environment = {}) const {
        arguments.insert(arguments.begin(), folder.path() / "check-gpu");
        return run(arguments, environment);
    }

    TemporaryFolder folder;
};

}  // namespace

TEST_CASE("the kit is under 50 MB, uses its own library, and fails without a GPU") {
    const Kit kit;
    uintmax_t bytes = 0;
    for (const auto& file : fs::recursive_directory_iterator(kit.folder.path()))
        bytes += file.is_regular_file() ? file.file_size() : 0;
    CHECK(bytes < 50'000'000);
    CHECK(kit.check_gpu({"-s", "nonesuch"}).status == 2);
    CHECK_CONTAINS(kit.check_gpu({"tbb"}).err, "check-gpu [-s STEP");

    for (const std::string vendor : {"hip", "cuda"}) {
        if (!fs::exists(kit.folder.path() / "par" / (vendor + ".so"))) continue;
        const Finished finished = kit.check_gpu({"-s", "check,bench", vendor + ":99"});
        CHECK(finished.status == 1);
        CHECK_CONTAINS(finished.out, (kit.folder.path() / "par").string());
        CHECK_CONTAINS(finished.out, "check: FAILED\nbench: FAILED\n");
        CHECK_CONTAINS(finished.err, "gives no device");
    }
}

TEST_CASE("a backend that declines more than callbacks fails the check") {
    const Kit kit;
    const auto with_parctl_that_says = [&](const std::string& reason) {
        kit.folder.write("parctl", "#!/bin/sh\necho '      declined: " + reason + "'\n");
        return kit.check_gpu({"-s", "check"}).status;
    };
    CHECK(with_parctl_that_says("host callbacks run on the host backend") == 0);
    CHECK(with_parctl_that_says("par_transform: cuda:0 declines: there is no run-time compiler") == 1);
}

TEST_CASE("a finding of the memory checker fails its step") {
    const Kit kit;
    const auto with_checker_that_logs = [&](const std::string& line) {
        fs::permissions(kit.folder.write("compute-sanitizer",
                                         "#!/bin/sh\nwhile [ $1 != --log-file ]; do shift; done\necho '" +
                                             line + "' > $2\n"),
                        fs::perms::owner_all);
        return kit.check_gpu({"-s", "memory", "cuda:99"});
    };
    CHECK(with_checker_that_logs("========= ERROR SUMMARY: 0 errors").status == 0);
    CHECK(with_checker_that_logs("========= Invalid __global__ read of size 4 bytes").status == 1);
}

TEST_CASE("the conformance suite and the benchmark run on the emulation") {
    if (!fs::exists(PAR_BIN "/par_emulated_bench")) SKIP_TEST("the emulation is not built");
    const Kit kit;
    fs::copy_file(PAR_BIN "/par_emulated_bench", kit.folder.path() / "par-bench-hip",
                  fs::copy_options::overwrite_existing);
    const Finished finished = kit.check_gpu(
        {"-s", "check,bench", "-m", "1", "-n", "3000", "hip"},
        {"PAR_PLUGIN_PATH=" PAR_TEST_PLUGINS "/emulated64", "PAR_CACHE_DIR=" PAR_BUILD "/kernel-cache"});
    INFO(finished.out << finished.err);
    // The emulation's speed means nothing.
    const bool has_missed = finished.out.find("MISSED\n") != std::string::npos;
    CHECK(finished.status == (has_missed ? 3 : 0));
    CHECK_CONTAINS(finished.out, "hip:0 is host emulation of HIP");
    CHECK_CONTAINS(finished.out, "a copy of as many bytes");
    CHECK_CONTAINS(finished.out,
                   has_missed ? "check: passed\nbench: ran, but MISSED" : "check: passed\nbench: passed\n");
}
