// The folder for machines with a GPU, moved elsewhere. Its steps pass here only on the emulation.
#include <chrono>
#include <filesystem>
#include <regex>
#include <set>
#include <thread>

#include "conformance/checks.h"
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

    void write_script(const std::string& name, const std::string& text) const {
        fs::permissions(folder.write(name, "#!/bin/sh\ncd \"${0%/*}\"\n" + text + '\n'),
                        fs::perms::owner_all);
    }

    // This parctl has three families, and runs `check` with the chosen one as $family.
    void fake_parctl(const std::string& check) const {
        write_script(
            "parctl",
            "case $* in info) exit ;; *--help) echo '--only TEXT:{sort,copy,reduce} ...'; exit ;; esac\n"
            "for family; do :; done\n" +
                check);
    }

    // Whether the process whose id is in this file ends soon. A zombie has ended.
    bool sees_end_of(const std::string& file) const {
        const std::string process = std::to_string(std::stoi(read_file(folder.path() / file)));
        const std::string is_running = "grep -qs '^State:.[^Z]' /proc/" + process + "/status";
        for (int attempt = 0; attempt < 100; ++attempt) {
            if (run({"/bin/sh", "-c", is_running}).status != 0) return true;
            std::this_thread::sleep_for(std::chrono::milliseconds(100));
        }
        return false;
    }

    TemporaryFolder folder;
};

// A child that ignores the polite signals, as one in a driver would.
constexpr const char* kHang = "trap '' TERM INT; sleep 100 & echo $! > hung; wait";

// The calls that take arrays, less those that run a host callback or only describe memory.
std::set<std::string> device_algorithms() {
    const std::regex declaration(R"(par_status par_(\w+)\(par_context\* context,[^;]*par_array )");
    std::set<std::string> names;
    for (const auto& header : fs::directory_iterator(PAR_SOURCE "/include/par")) {
        const std::string text = read_file(header);
        for (std::sregex_iterator match(text.begin(), text.end(), declaration), end; match != end; ++match)
            names.insert((*match)[1]);
    }
    for (const char* name : {"free", "sort_by_comparison"}) names.erase(name);
    return names;
}

}  // namespace

TEST_CASE("the kit is under 50 MB, uses its own library, and fails without a GPU") {
    const Kit kit;
    uintmax_t bytes = 0;
    for (const auto& file : fs::recursive_directory_iterator(kit.folder.path()))
        bytes += file.is_regular_file() ? file.file_size() : 0;
    CHECK(bytes < 50'000'000);
    CHECK(kit.check_gpu({"-s", "nonesuch"}).status == 2);
    CHECK(kit.check_gpu({"-t", "8m"}).status == 2);
    CHECK(kit.check_gpu({"-j", "0"}).status == 2);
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
        kit.fake_parctl("echo '      declined: " + reason + "'");
        return kit.check_gpu({"-s", "check"}).status;
    };
    CHECK(with_parctl_that_says("host callbacks run on the host backend") == 0);
    CHECK(with_parctl_that_says("par_transform: cuda:0 declines: there is no run-time compiler") == 1);
}

TEST_CASE("the check fails if one family does, or if none but copies ran anything") {
    const Kit kit;
    const auto status_with = [&](const std::string& check) {
        kit.fake_parctl(check);
        return kit.check_gpu({"-s", "check", "cuda"}).status;
    };
    const std::string runs_nothing = "{ echo 'cuda ran nothing (passed 0)'; exit 1; }";
    CHECK(status_with("[ $family != sort ] || " + runs_nothing) == 0);
    CHECK(status_with("[ $family = copy ] || " + runs_nothing) == 1);
    CHECK(status_with("[ $family != reduce ]") == 1);
    kit.write_script("parctl", "");
    CHECK(kit.check_gpu({"-s", "check"}).status == 1);
}

TEST_CASE("families run at once, up to the limit, and the benchmark runs alone") {
    const Kit kit;
    kit.fake_parctl("touch $family.on; until [ $(ls *.on | wc -l) = 3 ]; do sleep 0.05; done");
    CHECK(kit.check_gpu({"-s", "check", "-j", "3", "-t", "60"}).status == 0);

    const std::string is_alone = "mkdir busy && sleep 0.1 && rmdir busy";
    kit.fake_parctl(is_alone);
    kit.write_script("par-bench-cuda", is_alone);
    CHECK(kit.check_gpu({"-s", "check,bench", "-j", "1", "cuda"}).status == 0);
}

TEST_CASE("at the deadline, a step is stopped and those after it are not started") {
    const Kit kit;
    kit.fake_parctl(std::string("[ $family = sort ] || exit 0; ") + kHang);
    kit.write_script("par-bench-cuda", "touch started");
    const auto start = std::chrono::steady_clock::now();
    const Finished finished = kit.check_gpu({"-s", "check,bench", "-t", "3", "cuda"});
    CHECK(std::chrono::steady_clock::now() - start < std::chrono::seconds(30));
    CHECK(finished.status == 4);
    CHECK_CONTAINS(finished.out, "These families did not finish: sort\n");
    CHECK_CONTAINS(finished.out,
                   "check: UNFINISHED at the deadline of 3 s\nbench: UNFINISHED at the deadline of 3 s\n");
    CHECK(kit.sees_end_of("hung"));
    CHECK(!fs::exists(kit.folder.path() / "started"));
}

TEST_CASE("a step that is stopped has still failed if a part of it has") {
    const Kit kit;
    kit.fake_parctl("");
    kit.write_script("par-bench-cuda", std::string("echo 'FAILED on merge'; ") + kHang);
    const Finished finished = kit.check_gpu({"-s", "bench", "-t", "3", "cuda"});
    CHECK(finished.status == 1);
    CHECK_CONTAINS(finished.out, "bench: FAILED\n");
    CHECK(kit.sees_end_of("hung"));
}

TEST_CASE("an interrupt stops the running step") {
    const Kit kit;
    kit.fake_parctl("");
    kit.write_script("par-bench-cuda", "sleep 100 & echo $! > hung; kill -INT $(cat kit); wait");
    // A shell cannot trap a signal that it was started ignoring.
    kit.write_script("start", "echo $$ > kit; exec env --default-signal=INT ./check-gpu -s bench cuda");
    CHECK(run({kit.folder.path() / "start"}).status == 130);
    CHECK(kit.sees_end_of("hung"));
}

TEST_CASE("a finding of the memory checker fails its step") {
    const Kit kit;
    const auto with_checker_that_logs = [&](const std::string& line) {
        kit.write_script("compute-sanitizer",
                         "while [ $1 != --log-file ]; do shift; done\necho '" + line + "' > $2");
        return kit.check_gpu({"-s", "memory", "cuda:99"});
    };
    CHECK(with_checker_that_logs("========= ERROR SUMMARY: 0 errors").status == 0);
    CHECK(with_checker_that_logs("========= Invalid __global__ read of size 4 bytes").status == 1);
}

TEST_CASE("the conformance suite and the benchmark run on the emulation") {
    if (!fs::exists(PAR_BIN "/par_emulated_bench")) SKIP_TEST("the emulation is not built");
    const Kit kit;
    kit.write_script("par-bench-hip", "exec '" PAR_BIN "/par_emulated_bench' --rounds 1 \"$@\"");
    const Finished finished = kit.check_gpu(
        {"-s", "check,bench", "-m", "1", "-n", "3000", "-t", "1100", "hip"},
        {"PAR_PLUGIN_PATH=" PAR_TEST_PLUGINS "/emulated64", "PAR_CACHE_DIR=" PAR_BUILD "/kernel-cache"});
    INFO(finished.out << finished.err);
    // The emulation's speed means nothing.
    const bool has_missed = finished.out.find("MISSED\n") != std::string::npos;
    CHECK(finished.status == (has_missed ? 3 : 0));
    CHECK_CONTAINS(finished.out, "hip:0 is host emulation of HIP");
    for (const conformance::Family& family : conformance::kFamilies)
        CHECK_CONTAINS(finished.out, std::string("\n  ") + family.name + ' ');
    const std::set<std::string> algorithms = device_algorithms();
    CHECK(algorithms.size() > 50);
    for (const std::string& name : algorithms) {
        INFO(name << " needs a row in the benchmark");
        const auto starts_row = [&](char next) {
            return finished.out.find('\n' + name + next) != std::string::npos;
        };
        CHECK((starts_row(' ') || starts_row(',')));
    }
    CHECK_CONTAINS(finished.out, "queued at 1e3, in microseconds");
    CHECK_CONTAINS(finished.out,
                   has_missed ? "check: passed\nbench: ran, but MISSED" : "check: passed\nbench: passed\n");
}
