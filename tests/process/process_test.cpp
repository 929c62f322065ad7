// libpar leaves the process that it is in as it was.
#include <dlfcn.h>
#include <sched.h>
#include <sys/auxv.h>

#include <thread>

#include "support/catch.h"
#include "support/client.h"
#include "support/contexts.h"
#include "support/sanitizer.h"

using namespace tests;

TEST_CASE("sorting ten numbers starts no thread") {
    if (kIsEmulated) SKIP_TEST("the emulator has a thread of its own");
    for (const std::string& backend : built_backends())
        CHECK_CONTAINS(client({"small", "process"}, {"PAR_BACKEND=" + backend}).out, "running=1 ");
}

TEST_CASE("threads follow the runtime's setting, within the affinity mask") {
    if (kIsEmulated) SKIP_TEST("the emulator has a thread of its own");
    for (const std::string& backend : built_backends()) {
        const std::string chosen = "PAR_BACKEND=" + backend;
        CHECK_CONTAINS(client({"one-cpu", "describe"}, {chosen, "OMP_NUM_THREADS=8"}).out, "threads=1 ");
        CHECK_CONTAINS(client({"sort", "process"}, {chosen, "PAR_NUM_THREADS=1"}).out, "running=1 ");
        const Finished crowded = client({"sort"}, {chosen, "PAR_NUM_THREADS=300", "OMP_THREAD_LIMIT=1"});
        CHECK(crowded.out == sorted_on(backend));
        CHECK(crowded.err.empty());
        if (backend == "omp")
            CHECK_CONTAINS(client({"describe"}, {chosen, "OMP_NUM_THREADS=1"}).out, "threads=1 ");
    }
}

TEST_CASE("threads keep within a cgroup's quota, and idle scratch within a share of its memory") {
    if (kIsEmulated) SKIP_TEST("the emulator needs the real /proc");
    if (kHasAddressSanitizer) SKIP_TEST("AddressSanitizer needs the real /proc");
    const TemporaryFolder mock;
    // In a mount namespace of its own, the client finds the mock's files in /proc.
    const auto under_quota = [&](const std::string& backend) {
        const std::string program = PAR_BIN "/par_test_client";
        return run(
            {"unshare", "--map-root-user", "--mount", "sh", "-c",
             R"(mount --bind "$0" /proc && exec "$1" describe sort scratch)", mock.path() / "proc", program},
            {"PAR_PLUGIN_PATH=" PAR_TEST_PLUGINS "/process", "PAR_BACKEND=" + backend, "PAR_STRICT=1"});
    };
    mock.write("proc/self/cgroup", "");
    if (run({"unshare", "--map-root-user", "--mount", "mount", "--bind", mock.path(), "/proc"}).status != 0)
        SKIP_TEST("this user cannot make a mount namespace");
    CHECK_CONTAINS(under_quota("wide").out, "threads=64 ");

    const bool is_v2 = GENERATE(false, true);
    mock.write("proc/self/cgroup", is_v2 ? "0::/job\n" : "1:cpu,memory:/job\n");
    mock.write("proc/self/mountinfo", "30 24 0:26 / " + mock.path().string() + " rw - " +
                                          (is_v2 ? "cgroup2 cgroup2 rw\n" : "cgroup cgroup rw,cpu,memory\n"));
    const auto set_quota = [&](const std::string& quota) {
        mock.write(is_v2 ? "job/cpu.max" : "job/cpu.cfs_quota_us", quota + (is_v2 ? " 100000\n" : "\n"));
        if (!is_v2) mock.write("job/cpu.cfs_period_us", "100000\n");
    };
    set_quota("150000");
    CHECK_CONTAINS(under_quota("wide").out, "threads=2 ");
    set_quota("100000");
    for (const std::string& backend : built_backends()) {
        const std::string printed = under_quota(backend).out;
        CHECK_CONTAINS(printed, "threads=1 ");
        CHECK_CONTAINS(printed, sorted_on(backend));
        CHECK(printed.find("idle=0\n") == std::string::npos);
    }
    mock.write(is_v2 ? "job/memory.max" : "job/memory.limit_in_bytes", "4000000\n");
    CHECK_CONTAINS(under_quota("cpp").out, sorted_on("cpp") + "idle=0\n");
}

TEST_CASE("OMP_PROC_BIND does not pin the caller") {
    const std::string before = client({"process"}).out;
    for (const std::string& backend : built_backends()) {
        const Finished after = client({"sort", "process"}, {"PAR_BACKEND=" + backend, "OMP_PROC_BIND=true"});
        CHECK_CONTAINS(after.out, before.substr(before.find("cpus=")));
    }
}

TEST_CASE("a later thread that has pinned itself stays pinned") {
    for (const TestContext& context : contexts_with(2)) {
        const auto call = [&] {
            return par_parallel_for(
                context.get(), 100, 1, [](void*, size_t, size_t) { return 0; }, nullptr);
        };
        REQUIRE_OK(call());
        cpu_set_t cpus{};
        par_status status = PAR_ERROR_INTERNAL;
        std::thread([&] {
            CPU_SET(sched_getcpu(), &cpus);
            sched_setaffinity(0, sizeof cpus, &cpus);
            status = call();
            sched_getaffinity(0, sizeof cpus, &cpus);
        }).join();
        CAPTURE(context.description);
        CHECK((status == PAR_OK && CPU_COUNT(&cpus) == 1));
    }
}

TEST_CASE("a child forked after a parallel call finishes") {
    if (kIsEmulated) SKIP_TEST("the emulator has a thread of its own");
    for (const std::string& backend : built_backends()) {
        const Finished finished = client({"sort", "process", "fork", "sort", "fork", "sort"},
                                         {"PAR_BACKEND=" + backend, "PAR_NUM_THREADS=2"});
        const bool had_threads = finished.out.find("running=1 ") == std::string::npos;
        const std::string in_child = had_threads ? "threads" : backend;
        CHECK(finished.status == 0);
        CHECK(finished.out.ends_with(sorted_on(in_child) + sorted_on(in_child)));
        if (in_child != backend) CHECK_CONTAINS(finished.err, "forked after threads");
    }
}

TEST_CASE("a child of a threaded parent has threads of its own, in strict mode too") {
    if (kIsEmulated) SKIP_TEST("the emulator aborts if the child of a threaded process starts a thread");
    if (describe(nullptr).threads < 2) SKIP_TEST("there is only one CPU");
    const Finished finished = client({"meet", "fork", "meet", "fork", "meet"}, {"PAR_STRICT=1"});
    CHECK(finished.out == "meet: right on " + kBest + "\nmeet: right on threads\nmeet: right on threads\n");
    CHECK(finished.status == 0);
    CHECK(finished.err.find("libpar") == std::string::npos);
}

TEST_CASE("a child forked before any thread keeps its backend") {
    for (const std::string& backend : built_backends()) {
        CHECK(client({"small", "fork", "sort"}, {"PAR_BACKEND=" + backend, "PAR_STRICT=1"}).out ==
              sorted_on(backend) + sorted_on(backend));
    }
}

TEST_CASE("children forked while other threads make their first calls, and later ones, finish") {
    if (kIsEmulated) SKIP_TEST("a child may inherit a held lock of the emulator's");
    if (kHasAddressSanitizer) SKIP_TEST("a child may inherit a held lock of AddressSanitizer's allocator");
    for (const std::string& backend : built_backends()) {
        for (int round = 0; round < 5; ++round) {
            const Finished finished = run({PAR_BIN "/par_test_forker"},
                                          {"PAR_BACKEND=" + backend, "PAR_NUM_THREADS=2", "PAR_LOG=off"});
            CAPTURE(backend, finished.err);
            CHECK(finished.status == 0);
            CHECK(finished.out ==
                  "20 children and one of a callback were right; the parent ran on " + backend + "\n");
        }
    }
}

TEST_CASE(
    "a child keeps a log sink that its fork could wait for, and does without one that waits for the fork") {
    const std::string sink = GENERATE("sleeps", "waits");
    for (const std::string& backend : built_backends()) {
        // The bad value is warned of while a context is being made, and the plugin while it is being started.
        const Finished finished =
            run({PAR_BIN "/par_test_forks_under_sink", sink},
                {"PAR_BACKEND=" + backend, "PAR_LOG=debug", "PAR_DETERMINISTIC=perhaps"});
        CAPTURE(sink, backend, finished.out, finished.err);
        REQUIRE(finished.status == 0);
        CHECK(std::stoi(finished.out) >= 4);
    }
}

TEST_CASE("a program with its own spdlog and Highway calls before main, after it, and as a thread ends") {
    const auto log_of = [](const std::string& backend) {
        return "own log: constructor on " + backend + "\nown log: main on " + backend +
               "\nown log: vqsort is right\nown log: thread's end on " + backend +
               "\nown log: destructor on " + backend + "\n";
    };
    for (const std::string& backend : built_backends()) {
        const Finished finished =
            run({PAR_BIN "/par_test_neighbour"}, {"PAR_BACKEND=" + backend, "PAR_NUM_THREADS=2"});
        CHECK(finished.status == 0);
        CHECK(finished.out == log_of(backend));
        CHECK(finished.err.empty());
    }
}

TEST_CASE("a call from an exit handler works, though the backend's runtime is gone") {
    for (const std::string& backend : built_backends()) {
        const Finished finished = client({"at-exit", "sort"}, {"PAR_BACKEND=" + backend});
        CHECK(finished.status == 0);
        CHECK(finished.out == sorted_on(backend) + sorted_on("builtin"));
        CHECK(finished.err.empty());
    }
}

TEST_CASE("running out of address space fails a call at worst, and keys are still sorted") {
    if (kIsEmulated) SKIP_TEST("the emulator ignores limits on address space");
    if (kHasAddressSanitizer) SKIP_TEST("AddressSanitizer needs unlimited address space");
    for (const std::string& backend : built_backends()) {
        const Finished finished = client({"small", "limit-memory", "sort", "pairs", "callback", "small"},
                                         {"PAR_BACKEND=" + backend, "PAR_NUM_THREADS=4", "PAR_LOG=info"});
        CAPTURE(backend, finished.err);
        CHECK(finished.status == 0);
        CHECK(finished.out.starts_with(sorted_on(backend) + sorted_on(backend) +
                                       "pairs: PAR_ERROR_MEMORY: par_sort_by_key: cannot allocate"));
        CHECK_CONTAINS(finished.err, "works in place");
        CHECK(finished.out.ends_with("callback: right on " + backend + "\n" + sorted_on(backend)));
    }
}

TEST_CASE("libpar can be loaded and unloaded under its threads") {
    for (const std::string& backend : built_backends()) {
        const Finished finished = run({PAR_BIN "/par_test_unload", PAR_LIBRARY}, {"PAR_BACKEND=" + backend});
        CHECK(finished.status == 0);
        CHECK(finished.out == backend + "\n");
        CHECK(finished.err.empty());
    }
}

TEST_CASE("a library's constructor makes the first call, during dlopen") {
    for (const std::string& backend : built_backends()) {
        const Finished finished = run({PAR_BIN "/par_test_unload", PAR_CALLS_ON_LOAD},
                                      {"PAR_BACKEND=" + backend, "PAR_NUM_THREADS=2"});
        CHECK(finished.status == 0);
        CHECK(finished.out.starts_with("constructor on " + backend + "\n"));
        CHECK(finished.err.empty());
    }
}

TEST_CASE("a library's constructor does not wait for a plugin that needs the linker in order to start") {
    std::vector<std::string> command{PAR_BIN "/par_test_racing_loader", PAR_LIBRARY, PAR_CALLS_ON_LOAD};
    const bool is_linkers_argument = GENERATE(false, true);
    if (is_linkers_argument) {
        if (kHasAddressSanitizer) SKIP_TEST("LeakSanitizer would take the linker's own memory for a leak");
        if (kIsEmulated) SKIP_TEST("the emulator runs only the build's programs");
        Dl_info linker{};
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives the address as a number
        REQUIRE(dladdr(reinterpret_cast<void*>(getauxval(AT_BASE)), &linker) != 0);
        command.insert(command.begin(), linker.dli_fname);
    }
    const auto race = [&](const std::string& strict) {
        return run(command, {"PAR_PLUGIN_PATH=" PAR_TEST_PLUGINS "/process", "PAR_BACKEND=loading", strict});
    };
    const Finished lenient = race("PAR_STRICT=0");
    CHECK(lenient.out == "constructor on builtin\nthread on loading, later on loading\n");
    CHECK_CONTAINS(lenient.err, "cannot wait for the backend that another thread is starting");
    CHECK(race("PAR_STRICT=1").out ==
          "no array\nconstructor on failed\nthread on loading, later on loading\n");
}

TEST_CASE("a library's constructor may call at any moment of another thread's first call") {
    const auto printed = [](const std::string& constructors, const std::string& others) {
        return "constructor on " + constructors + "\nthread on " + others + ", later on " + others + "\n";
    };
    for (const std::string& backend : built_backends()) {
        for (int microseconds = 0; microseconds < 3000; microseconds += 100) {
            const Finished finished = run({PAR_BIN "/par_test_racing_loader", PAR_LIBRARY, PAR_CALLS_ON_LOAD,
                                           std::to_string(microseconds)},
                                          {"PAR_BACKEND=" + backend, "PAR_NUM_THREADS=2"});
            CAPTURE(microseconds, finished.out, finished.err);
            REQUIRE(
                (finished.out == printed(backend, backend) || finished.out == printed("builtin", backend)));
        }
    }
}

TEST_CASE(
    "a first call without a free file descriptor works and says why it has no plugin, and a later one has") {
    if (kHasAddressSanitizer) SKIP_TEST("UBSan needs a pipe to check an address");
    const Finished unlisted = client({"limit-files", "sort", "free-files", "sort"});
    CHECK(unlisted.out == sorted_on("builtin") + sorted_on(kBest));
    CHECK_CONTAINS(unlisted.err, "/good: Too many open files");
    const Finished unloaded =
        client({"find", "limit-files", "sort", "sort", "free-files", "sort"}, {"PAR_BACKEND=threads"});
    CHECK(unloaded.out == sorted_on("builtin") + sorted_on("builtin") + sorted_on("threads"));
    CHECK_CONTAINS(unloaded.err, "threads.so cannot be read: Too many open files");
}

TEST_CASE("the idle scratch of all contexts together keeps within PAR_SCRATCH_LIMIT") {
    const auto idle_under = [](const std::string& limit) {
        const Finished finished =
            client({"pairs", "scratch", "options", "pairs", "scratch"},
                   {"PAR_SCRATCH_LIMIT=" + limit, "PAR_BACKEND=backwards", "PAR_NUM_THREADS=3"});
        CHECK(finished.err.empty());
        const auto idle_at = [&](size_t place) { return std::stoul(finished.out.substr(place + 5)); };
        return std::pair(idle_at(finished.out.find("idle=")), idle_at(finished.out.rfind("idle=")));
    };
    const size_t block = idle_under("").first;
    REQUIRE(block > 2'000'000);
    for (const std::string ample : {"", "1G", "0.5 GiB", "100mb"})
        CHECK(idle_under(ample) == std::pair(block, block));
    CHECK(idle_under(std::to_string(block * 3 / 2 / 1024) + "k") == std::pair(block, size_t{0}));
    CHECK(idle_under("0") == std::pair(size_t{0}, size_t{0}));
    for (const std::string bad : {"lots", "-1", "5 MM", "nan"})
        CHECK_CONTAINS(client({"sort"}, {"PAR_SCRATCH_LIMIT=" + bad}).err, "it takes a size such as");
}

#ifdef PAR_LATE_LOADER
TEST_CASE("a child that loads libpar after its parent used OpenMP keeps away from that runtime") {
    if (kIsEmulated) SKIP_TEST("the emulator aborts if the child of a threaded process starts a thread");
    const Finished finished =
        run({PAR_LATE_LOADER, PAR_LIBRARY}, {"PAR_BACKEND=omp,cpp", "PAR_NUM_THREADS=2"});
    CHECK(finished.status == 0);
    CHECK(finished.out == "cpp\n");
    CHECK(run({PAR_LATE_LOADER, PAR_LIBRARY}).out == (kBest == "tbb" ? "tbb\n" : "threads\n"));
}

TEST_CASE("a late child knows its parent's OpenMP runtime under another file name") {
    if (kIsEmulated) SKIP_TEST("LD_PRELOAD would apply to the emulator");
    if (kHasAddressSanitizer) SKIP_TEST("AddressSanitizer's library must be the first that is loaded");
    const TemporaryFolder folder;
    const std::string renamed = folder.write("renamed.so", read_file(PAR_OPENMP_RUNTIME));
    CHECK(run({PAR_LATE_LOADER, PAR_LIBRARY},
              {"PAR_BACKEND=omp,cpp", "PAR_NUM_THREADS=2", "LD_PRELOAD=" + renamed})
              .out == "cpp\n");
}

TEST_CASE("a call from the program's own region does not end a process that can start no more threads") {
    if (kIsEmulated) SKIP_TEST("the emulator ignores limits on address space");
    if (kHasAddressSanitizer) SKIP_TEST("AddressSanitizer needs unlimited address space");
    // Stacks this large are not kept for the next thread.
    const Finished finished = run({PAR_BIN "/par_test_openmp_client", "callback", "limit-memory", "region"},
                                  {"PAR_BACKEND=omp", "PAR_NUM_THREADS=2", "OMP_STACKSIZE=64M"});
    CAPTURE(finished.err);
    CHECK(finished.status == 0);
    CHECK(finished.out == "callback: right on omp\ncallback: right on omp\n");
}

TEST_CASE("a program whose OpenMP runtime has bound its main thread still gets all its CPUs") {
    if (kIsEmulated) SKIP_TEST("the emulator has a thread of its own");
    if (describe(nullptr).threads < 2) SKIP_TEST("there is only one CPU");
    const std::string widest = client({"widest"}).out;
    const std::string bound = "OMP_PROC_BIND=true";
    const std::string program = PAR_BIN "/par_test_openmp_client";
    const std::string before = run({program, "region", "process"}, {bound, "PAR_BACKEND=cpp"}).out;
    for (const std::string& backend : built_backends()) {
        if (backend == "cpp" || backend == "omp") continue;
        const std::string out =
            run({program, "region", "meet", "widest", "process"}, {bound, "PAR_BACKEND=" + backend}).out;
        CHECK_CONTAINS(out, "meet: right on " + backend);
        CHECK_CONTAINS(out, widest);
        CHECK_CONTAINS(out, before.substr(before.find("cpus=")));
    }
}

TEST_CASE("omp works alone while its whole team is confined to the caller's CPU") {
    if (kIsEmulated) SKIP_TEST("the emulator has a thread of its own");
    if (describe(nullptr).threads < 2) SKIP_TEST("there is only one CPU");
    const Finished finished = client({"one-cpu", "helped", "helped", "all-cpus", "helped"},
                                     {"PAR_BACKEND=omp", "PAR_NUM_THREADS=2"});
    CHECK(finished.out == "helped on omp\nalone on omp\nhelped on omp\n");
}

TEST_CASE("a stack size that OpenMP cannot get does not end the process") {
    const Finished finished =
        client({"sort"}, {"PAR_BACKEND=omp", "PAR_NUM_THREADS=2", "OMP_STACKSIZE=200000G"});
    CHECK(finished.out == sorted_on("omp"));
    CHECK_CONTAINS(finished.err, "the system refuses to start a thread");
}
#endif
