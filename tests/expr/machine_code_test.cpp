// When machine code runs, and where it lies. The C oracle and the conformance suite check what it computes.
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <fstream>
#include <span>
#include <sstream>
#include <thread>

#include "support/catch.h"
#include "support/contexts.h"
#include "support/log_lines.h"
#include "support/random_expression.h"

using namespace conformance;
using tests::view;

namespace {

bool has_avx2() { return std::string(describe(nullptr).instruction_set).starts_with("avx"); }

// Runs a loop whose text is new, checks its result, and gives the log.
std::string log_of_new_loop(const char* instruction_set = "") {
    static int64_t count = 0;
    const Subject subject({.backend = "cpp", .instruction_set = instruction_set});
    const Operator op =
        parse("() => s = 0ll; for (k = 0; k < i; ++k) s += " + std::to_string(++count) + "; s");
    const std::vector<int64_t> out(3);
    const tests::LogLines log(PAR_LOG_DEBUG);
    const bool is_right =
        par_transform(subject.get(), nullptr, 0, view(out), op.get()) == PAR_OK && out[2] == 2 * count;
    std::string text = is_right ? "right\n" : "wrong\n";
    for (const std::string& line : log.lines) text += line + '\n';
    return text;
}

// Counts the bytes that belong to no file, and have these permissions.
size_t anonymous_bytes(const std::string& permissions) {
    size_t bytes = 0;
    std::ifstream maps("/proc/self/maps");
    for (std::string line; std::getline(maps, line);) {
        size_t first = 0;
        size_t end = 0;
        char dash = 0;
        std::string own;
        std::istringstream(line) >> std::hex >> first >> dash >> end >> own;
        if (own == permissions && line.find_first_of("/[") == std::string::npos) bytes += end - first;
    }
    return bytes;
}

// This is what systemd's MemoryDenyWriteExecute does, but for one thread.
bool forbid_new_code() {
    std::array<sock_filter, 6> steps{{{BPF_LD | BPF_W | BPF_ABS, 0, 0, offsetof(seccomp_data, nr)},
                                      {BPF_JMP | BPF_JEQ | BPF_K, 0, 3, SYS_mprotect},
                                      {BPF_LD | BPF_W | BPF_ABS, 0, 0, offsetof(seccomp_data, args[2])},
                                      {BPF_JMP | BPF_JSET | BPF_K, 0, 1, PROT_EXEC},
                                      {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ERRNO | EPERM},
                                      {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW}}};
    const sock_fprog filter{steps.size(), steps.data()};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
}

constexpr const char* kMade = "bytes of machine code";

}  // namespace

TEST_CASE("a loop is machine code, unless the instruction set or the switch says no") {
    if (!has_avx2()) SKIP_TEST("it needs AVX2");
    const std::string log = log_of_new_loop();
    CHECK(log.starts_with("right"));
    CHECK((log.find(kMade) != std::string::npos) == (std::getenv("PAR_JIT") == nullptr));
    const std::string without_avx2 = log_of_new_loop("sse4");
    CHECK((without_avx2.starts_with("right") && without_avx2.find(kMade) == std::string::npos));
}

TEST_CASE("an expression without a loop is compiled only once it has had much work, and then only once") {
    if (!has_avx2()) SKIP_TEST("it needs AVX2");
    const Subject subject({.backend = "cpp"});
    const Operator op = parse("(x) => x * 3 + 1");
    const std::vector<uint32_t> numbers(100'000);
    const par_array array = view(numbers);
    uint32_t expected = 0;
    const auto functions_made_by = [&](int calls) {
        const tests::LogLines log(PAR_LOG_DEBUG);
        for (int call = 0; call < calls; ++call, expected = expected * 3 + 1)
            REQUIRE_OK(par_transform(subject.get(), &array, 1, array, op.get()));
        return std::ranges::count_if(log.lines,
                                     [](const std::string& line) { return line.find(kMade) != line.npos; });
    };
    CHECK(functions_made_by(10) == 0);
    CHECK(functions_made_by(100) == (std::getenv("PAR_JIT") == nullptr ? 2 : 0));
    CHECK(numbers == std::vector(numbers.size(), expected));
}

TEST_CASE("machine code is never writable, and goes when its expression leaves the cache") {
    if (!has_avx2()) SKIP_TEST("it needs AVX2");
    const size_t page = sysconf(_SC_PAGESIZE);
    const size_t before = anonymous_bytes("r-xp");
    for (int turn = 0; turn < 2500; ++turn) REQUIRE(log_of_new_loop().starts_with("right"));
    // Each expression has a page for vectors, and one for the last elements.
    const size_t added = (anonymous_bytes("r-xp") - before) / page;
    CHECK((std::getenv("PAR_JIT") == nullptr ? added > 2000 && added <= 2048 : added == 0));
    CHECK(anonymous_bytes("rwxp") == 0);
}

TEST_CASE("a system that forbids machine code gets the interpreter") {
    if (!has_avx2()) SKIP_TEST("it needs AVX2");
    std::string log;
    std::thread([&] { log = forbid_new_code() ? log_of_new_loop() : ""; }).join();
    if (log.empty()) SKIP_TEST("it needs seccomp filters");
    CHECK((log.starts_with("right") && log.find(kMade) == std::string::npos));
    if (std::getenv("PAR_JIT") == nullptr)
        CHECK_CONTAINS(log, "machine code is forbidden: Operation not permitted");
}

TEST_CASE("values that outnumber the registers give the interpreter's bits") {
    constexpr size_t kVariables = 40;
    constexpr size_t kElements = 100;
    Random random(11);
    const std::array subjects{Subject({.backend = "cpp"}),
                              Subject({.backend = "cpp", .instruction_set = "baseline"})};
    for (int round = 0; round < 60; ++round) {
        const Column x =
            generate(random.pick(kNumberTypes), kElements, Pattern::kRareEdgeValues, random.next());
        std::vector<tests::Operand> names{{"x", x.type}};
        std::string text = "(x) => ";
        while (names.size() <= kVariables) {
            const tests::Operand name{'v' + std::to_string(names.size()), random.pick(kNumberTypes)};
            text += name.text + " = " + tests::make_exact_value(random, names, name.type) + "; ";
            names.push_back(name);
        }
        text += "for (k = 0; k < i % 4; ++k) { ";
        std::string mix = "0ull";
        for (const auto& [name, type] : std::span(names).subspan(1)) {
            const std::string value = tests::make_exact_value(random, names, type);
            text.append(name).append(random.one_in(2) ? " = " : " += ").append(value).append("; ");
            mix = "(" + mix.append(") * 31 + u64(i64(").append(name).append(" * 4))");
        }
        const Operator op = parse(text.append("} ").append(mix));
        const par_array in = view(x);
        const std::array out{std::vector<uint64_t>(kElements), std::vector<uint64_t>(kElements)};
        for (size_t k = 0; k < subjects.size(); ++k)
            REQUIRE_OK(par_transform(subjects[k].get(), &in, 1, view(out[k]), op.get()));
        CAPTURE(text);
        REQUIRE(out[0] == out[1]);
    }
}
