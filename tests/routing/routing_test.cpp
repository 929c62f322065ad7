// The environment's say in where calls go, seen from a program of its own.
#include "support/catch.h"
#include "support/client.h"
#include "support/contexts.h"

using namespace tests;

namespace {

void check_silent(const Finished& finished, const std::string& out) {
    CHECK(finished.status == 0);
    CHECK(finished.out == out);
    CHECK(finished.err.empty());
}

// Two calls give one warning and run on `backend`; in strict mode they fail with the same words.
void check_falls_back(std::vector<std::string> environment, const std::string& backend,
                      const std::string& status, const std::string& cause) {
    CAPTURE(environment);
    const Finished lenient = client({"sort", "sort"}, environment);
    CHECK(lenient.out == sorted_on(backend) + sorted_on(backend));
    CHECK(count_lines(lenient.err) == 1);
    CHECK_CONTAINS(lenient.err, "libpar warn: ");
    CHECK_CONTAINS(lenient.err, cause);

    environment.emplace_back("PAR_STRICT=1");
    const Finished strict = client({"sort"}, environment);
    CHECK_CONTAINS(strict.out, "sort: " + status + ": par_sort: ");
    CHECK_CONTAINS(strict.out, cause);
    CHECK(strict.err.empty());
}

}  // namespace

TEST_CASE("PAR_BACKEND moves one binary between backends") {
    check_silent(client({"sort"}), sorted_on(kBest));
    std::vector<std::string> backends = built_backends();
    backends.insert(backends.end(), {"builtin", "backwards"});
    for (const std::string& backend : backends)
        check_silent(client({"sort"}, {"PAR_BACKEND=" + backend, "PAR_STRICT=1"}), sorted_on(backend));
}

TEST_CASE("values are read as people type them") {
    for (const std::string value : {"CPP", " hip , cpp ", "cuda:1,cpp", "cpp:0", ",cpp,", "cpp:3,cpp"}) {
        check_silent(client({"sort"}, {"PAR_BACKEND=" + value, "PAR_STRICT=On"}), sorted_on("cpp"));
    }
    for (const std::string value : {"", " ", "Auto", "host", "hip,auto", "cuda, HOST"}) {
        check_silent(client({"sort"}, {"PAR_BACKEND=" + value, "PAR_STRICT= true"}), sorted_on(kBest));
    }
    check_silent(
        client({"describe"}, {"PAR_BACKEND=backwards", "PAR_NUM_THREADS= 5 ", "PAR_STRICT=no",
                              "PAR_DETERMINISTIC=TRUE", "PAR_INSTRUCTION_SET=Baseline", "PAR_LOG=Warning"}),
        "threads=5 strict=-1 deterministic=1 set=baseline\n");
}

TEST_CASE("callbacks go to the host backend, which may differ") {
    const auto both = [](const std::string& first, const std::string& host) {
        return sorted_on(first) + "callback: right on " + host + "\n";
    };
    check_silent(client({"sort", "callback"}, {"PAR_BACKEND=cpp"}), both("cpp", "cpp"));
    check_silent(client({"sort", "callback"}, {"PAR_HOST_BACKEND=cpp"}), both("cpp", "cpp"));
    check_silent(client({"sort", "callback"}, {"PAR_BACKEND=hip,host", "PAR_HOST_BACKEND=cuda,backwards"}),
                 both("backwards", "backwards"));
    check_silent(
        client({"sort", "callback"}, {"PAR_BACKEND=backwards", "PAR_HOST_BACKEND=cpp", "PAR_STRICT=1"}),
        both("backwards", "cpp"));
    check_silent(client({"sort", "callback"}, {"PAR_BACKEND=cpp", "PAR_HOST_BACKEND=auto"}),
                 both("cpp", kBest));
    check_silent(client({"sort", "callback"}, {"PAR_BACKEND=host,cpp"}), both("cpp", "cpp"));
    check_silent(client({"callback"}, {"PAR_BACKEND=hip", "PAR_HOST_BACKEND=cpp", "PAR_STRICT=1"}),
                 "callback: right on cpp\n");
}

TEST_CASE("options in code win over the environment") {
    const Finished finished =
        client({"options", "sort", "describe"},
               {"PAR_BACKEND=cpp", "PAR_NUM_THREADS=9", "PAR_STRICT=1", "PAR_INSTRUCTION_SET=baseline"});
    check_silent(finished, sorted_on("backwards") + "threads=3 strict=-1 deterministic=-1 set=baseline\n");
}

TEST_CASE("a backend that cannot be used gives one warning, or in strict mode an error") {
    const std::string unavailable = "PAR_ERROR_UNAVAILABLE";
    check_falls_back({"PAR_BACKEND=hip"}, kBest, unavailable,
                     "PAR_BACKEND=\"hip\" names no usable backend (hip: ");
    check_falls_back({"PAR_BACKEND=hip", "PAR_HOST_BACKEND=cpp"}, "cpp", unavailable,
                     "names no usable backend");
    check_falls_back({"PAR_HOST_BACKEND=compiler"}, kBest, "PAR_ERROR_UNSUPPORTED",
                     "compiler does not offer it");
    check_falls_back({"PAR_BACKEND=cpp:1"}, kBest, unavailable, "cpp: it has no device 1");
    check_falls_back({"PAR_HOST_BACKEND=cuda"}, kBest, unavailable,
                     "PAR_HOST_BACKEND=\"cuda\" names no usable backend");
    check_falls_back({"PAR_BACKEND=tbbb"}, kBest, unavailable,
                     "names \"tbbb\", which is no backend (the choices are auto, host, hip, cuda, opencl, "
                     "tbb, omp, threads, cpp");
    check_falls_back({"PAR_BACKEND=tbbb,cpp"}, "cpp", unavailable, "names \"tbbb\"");
    check_falls_back({"PAR_BACKEND=failing_run", "PAR_NUM_THREADS=2"}, "failing_run", unavailable,
                     "did not run its tasks (the pool is closed)");
}

TEST_CASE("a value that makes no sense gives one warning with the choices, or in strict mode an error") {
    const std::string argument = "PAR_ERROR_ARGUMENT";
    check_falls_back({"PAR_BACKEND=cpp:x"}, kBest, argument,
                     "PAR_BACKEND=\"cpp:x\" makes no sense; it takes names");
    for (const std::string value : {"many", "-1", "2.5", "99999", "4 4"}) {
        check_falls_back(
            {"PAR_NUM_THREADS=" + value}, kBest, argument,
            "PAR_NUM_THREADS=\"" + value + "\" makes no sense; it takes a number from 1 to 4096");
    }
    check_falls_back({"PAR_BACKEND=auto:1"}, kBest, argument, "makes no sense");
    check_falls_back({"PAR_DETERMINISTIC=2"}, kBest, argument,
                     "PAR_DETERMINISTIC=\"2\" makes no sense; it takes 1, true, on");
    check_falls_back({"PAR_LOG=lo\nud"}, kBest, argument,
                     "PAR_LOG=\"lo\\x0aud\" makes no sense; it takes off, error, warn, info, debug");
    check_falls_back({"PAR_INSTRUCTION_SET=mmx"}, kBest, argument, "it takes baseline, sse4");
    CHECK_CONTAINS(client({"sort"}, {"PAR_STRICT=very"}).err, "PAR_STRICT=\"very\" makes no sense");
}

TEST_CASE("PAR_LOG sets what is logged") {
    for (const std::string level : {"off", "error"})
        check_silent(client({"sort"}, {"PAR_LOG=" + level, "PAR_BACKEND=hip"}), sorted_on(kBest));
    const Finished info = client({"sort"}, {"PAR_LOG=info", "PAR_BACKEND=hip,cpp"});
    CHECK_CONTAINS(info.err, "libpar info: hip cannot be used: ");
    CHECK(info.err.find("debug") == std::string::npos);
    const Finished debug = client({"sort"}, {"PAR_LOG=DEBUG", "PAR_BACKEND=cpp"});
    CHECK_CONTAINS(
        debug.err,
        "libpar debug: par_sort of 300000 u32 on cpp with up to 1 thread: named by PAR_BACKEND=\"cpp\"\n");
    CHECK(debug.out == sorted_on("cpp"));
}

TEST_CASE("plugins are told the cache folder") {
    const auto told = [](std::vector<std::string> environment) {
        environment.insert(environment.end(), {"PAR_LOG=info", "PAR_BACKEND=backwards"});
        return client({"small"}, environment).err;
    };
    CHECK_CONTAINS(told({"PAR_CACHE_DIR=/chosen", "XDG_CACHE_HOME=/xdg"}), "info: /chosen\n");
    CHECK_CONTAINS(told({"XDG_CACHE_HOME=/xdg", "HOME=/someone"}), "info: /xdg/libpar\n");
    CHECK_CONTAINS(told({"XDG_CACHE_HOME=", "HOME=/someone"}), "info: /someone/.cache/libpar\n");
}
