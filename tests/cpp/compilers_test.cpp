// par.hpp under g++ and clang++ as C++17: programs, the docs' snippets, and what mistakes look like.
#include <sstream>

#include "support/catch.h"
#include "support/contexts.h"
#include "support/process.h"
#include "support/snippets.h"

using namespace tests;

namespace {

std::vector<std::string> compilers() {
    if (std::string(PAR_C_FLAGS).find("-fsanitize") != std::string::npos) {
        WARN("SKIPPED: a library with sanitizers needs them in the program too");
        return {};
    }
    std::vector<std::string> found;
    for (const std::string compiler : {PAR_GXX, PAR_CLANGXX}) {
        if (!compiler.empty()) found.push_back(compiler);
    }
    if (found.size() < 2) WARN("SKIPPED: one of g++ and clang++ is missing");
    return found;
}

Finished compile(const std::string& compiler, const std::string& source,
                 const std::vector<std::string>& flags) {
    std::vector<std::string> command = {compiler, "-std=c++17", "-I", PAR_SOURCE + std::string("/include"),
                                        source};
    command.insert(command.end(), flags.begin(), flags.end());
    return run(command, {"LC_ALL=C"});
}

std::string build(const std::string& compiler, const std::string& source, const TemporaryFolder& folder,
                  std::vector<std::string> flags) {
    const std::string program = folder.path() / "program";
    flags.insert(flags.begin(), {"-Wall", "-Wextra", "-Wpedantic", "-Werror", "-ffp-contract=off", "-o",
                                 program, PAR_LIBRARY, std::string("-Wl,-rpath,") + PAR_BUILD "/lib"});
    const Finished built = compile(compiler, source, flags);
    CAPTURE(compiler, built.err);
    REQUIRE(built.status == 0);
    return program;
}

// The program's lines, each of which must end in the backend's name, without that.
std::string results_on(const std::string& program, const std::string& backend) {
    const Finished finished = run(
        {program}, {"PAR_BACKEND=" + backend, "PAR_STRICT=1", "PAR_CACHE_DIR=" PAR_BUILD "/kernel-cache"});
    CAPTURE(backend, finished.out, finished.err);
    REQUIRE(finished.status == 0);
    CHECK(
        finished.out.ends_with("par::host is " + (backend == "opencl" ? PAR_BEST_BACKEND : backend) + "\n"));
    std::string results;
    std::istringstream lines(finished.out);
    for (std::string line; std::getline(lines, line) && !line.starts_with("par::host");) {
        CHECK_CONTAINS(line, ": right ");
        CHECK(line.ends_with(" on " + backend));
        results += line.substr(0, line.rfind(" on ")) + "\n";
    }
    CHECK(count_lines(results) == 7);
    return results;
}

// A page's C++ blocks, and the last cells of its rows that are calls, each in a scope of its own.
std::string snippets_of(const std::string& page, const char* in_each_row = "") {
    std::string code;
    bool in_block = false;
    std::istringstream lines(read_file(PAR_SOURCE "/" + page));
    for (std::string line; std::getline(lines, line);) {
        if (line == "```cpp" || (in_block && line == "```")) {
            in_block = !in_block;
            code += in_block ? "{\n" : "}\n";
        } else if (in_block && !line.starts_with("#include")) {
            code += line + "\n";
        } else if (page.ends_with("porting.md") && line.ends_with(")` |") &&
                   line.find(in_each_row) != std::string::npos) {
            const size_t start = line.rfind("| `") + 3;
            code +=
                "{ Ported p; p.run([&](auto& x, auto& y, auto& out, auto& keys, auto& at) { PORTED_TABLES; " +
                line.substr(start, line.size() - 3 - start) + "; }); }\n";
        }
    }
    return code;
}

constexpr const char* kSnippetPrelude = R"(
#include <cassert>
#include <cstdio>
#include <par/par.hpp>
struct Ported {
    std::vector<float> x = {1, 2, 3}, y = {4, 5, 6}, out = {0, 0, 0};
    std::vector<int> keys = {0, 1, 1}, at = {2, 0, 1};
    template <class Row> void run(Row row) { row(x, y, out, keys, at); }
};
#define PORTED_TABLES [[maybe_unused]] const par::indices n(3); [[maybe_unused]] const par::indexed in(x); \
    [[maybe_unused]] const par::writable to(out); [[maybe_unused]] const par::writable bins(at)
const auto f = [](auto a) { return a + 1; };
const auto f2 = [](auto a, auto b) { return a * b; };
const auto test = [](auto a) { return a > 1; };
)";

struct Mistake {
    const char* code;
    const char* message;
    bool is_quoted = false;  // g++ has the message on the line that the error's note quotes.
};

const std::vector<Mistake> kMistakes = {
    {"par::transform(v, v, [](auto x) { if (x > 0) return x; return -x; })", "Use par::where"},
    {"par::transform(v, v, [](auto x) { return x > 0 ? x : -x; })", "Use par::where"},
    {"par::transform(v, v, [](auto x) { return static_cast<int>(x); })", "par::cast<T>(x)"},
    {"par::transform(v, v, [](auto x) { return x % 2; })", "need integers"},
    {"par::transform(v, v, [](auto x) { return std::sqrt(x); })", "write par::sqrt(x)", true},
    {"par::transform(v, v, [](auto x) { return std::pow(x, 2) + 1; })", "write par::sqrt(x)", true},
    {"par::transform(par::indices(), v, [&](auto i) { return v[i]; })", "capture t = par::indexed(t)", true},
    {"par::transform(v, v, [](auto x) { float s = 0; s += x; return s; })", "par::traced<float> s = 0"},
    {"float s = 0; par::forall(par::indices(2), [&](auto i) { s += i; })", "return the value and reduce it"},
    {"par::vector<int> t(2); par::forall(par::indices(2), [&](auto i) { t[i]; })", "capture par::indexed(v)"},
    {"par::vector<int> t(2); int* p = t.data()", "call host_data() or device_data()"},
    {"par::forall(par::indices(2), [](int) {})", "an auto parameter for each dimension"},
    {"par::forall(par::indices(2), [](auto i) { return i; })", "one value for each reduction"},
    {"par::forall(par::indices(2), [](auto i) { return i; }, std::minus<>())", "or another built-in"},
    {"par::forall(v, [](auto) {})", "runs over par::indices(size) or a par::grid"},
    {"par::forall(par::indices(2), [y = par::writable(v)](auto i) { auto e = y[i]; e += 1; })",
     "auto v = y.at(i)"},
    {"par::forall(par::indices(2), [x = par::indexed(v)](auto i) { x[i] = 1; })", "capture par::writable"},
    {"par::forall(par::indices(2), [x = par::indexed(v)](auto i) { x[i] += 1; })", "capture par::writable"},
    {"par::forall(par::indices(2), [x = par::indexed(v)](auto i) { par::atomic_add(x[i], 1); })",
     "an element of a par::writable"},
    {"par::transform(v, v, [](auto x) { return par::loop(0, 3, 0, [&](auto s, auto) { return s + x; }); })",
     "would be narrowed"},
    {"par::transform(v, v, [](auto) {})", "must return one number"},
    {"par::transform(v, v, v, [](float x) { return x; })", "cannot be called with one element of each input"},
    {"par::transform(v, strings, [](float x) { return &x; })", "cannot be converted to the output's type"},
    {"std::list<int> list; par::sort(list)", "expected a contiguous range"},
    {"par::sort(std::as_const(v))", "a range that is const"},
    {"struct S {} s[2]; par::sort(s)", "need a < operator"},
    {"par::reduce(v, 0)", "would truncate"},
    {"par::transform_reduce(v, 0, std::plus<>(), [](auto x) { return x; })", "would truncate"},
    {"par::reduce(std::vector<uint32_t>(2), 0)", "narrower than the elements"},
    {"par::reduce(std::vector<int64_t>(2), 0)", "narrower than the elements"},
    {"par::transform_reduce(v, 0, std::plus<>(), [](float) { return int64_t{1}; })",
     "narrower than the elements"},
    {"par::transform(v, v, [k = 0](auto e) mutable { return e + k++; })", "cannot be mutable"},
    {"par::transform_reduce(v, v, 0.0)", "an operator and a function"},
    {"par::sort(v.begin(), v.end())", "iterators are not taken"},
    {"par::reduce(v.begin(), v.end(), 0.0)", "iterators are not taken"},
    {"par::sort(par::discard)", "expected a contiguous range"},
    {"par::count_if(v, [p = v.data()](auto x) { return p == nullptr || x < *p; })", "cannot skip"},
    {"par::transform(v, v, [](auto x) { int n; std::memcpy(&n, &x, 4); return n; })", "has no address"},
    {"struct S {} s[2]; par::transform(v, s, par::expression(\"x => x\"))", "result must be a number"},
    {"par::reduce(v, 0.0, [](double a) { return a; })", "the operator must take two values"},
    {"par::gather(v, v, v)", "32- or 64-bit integers"},
    {"int ints[2]; par::copy(v, ints)", "the same element type"},
    {"par::argmin(strings)", "a range of integers, floats or doubles"},
    {"par::copy(strings, strings)", "trivially copyable"},
    {"par::merge(v, v, v, std::plus<>())", "std::less<>() or std::greater<>()"}};

}  // namespace

TEST_CASE("one program gives the same results from each compiler on each backend") {
    std::vector<std::string> backends = built_backends();
#ifdef PAR_HAS_POCL
    backends.emplace_back("opencl");
#else
    WARN("SKIPPED: opencl needs opencl.so and PoCL (pocl-opencl-icd)");
#endif
    std::string first;
    for (const std::string& compiler : compilers()) {
        const TemporaryFolder folder;
        const std::string program = build(compiler, PAR_SOURCE "/tests/cpp/lambdas_program.cpp", folder,
                                          {"-O2", "-Wshadow", "-Wconversion", "-Wold-style-cast"});
        for (const std::string& backend : backends) {
            const std::string results = results_on(program, backend);
            if (first.empty()) first = results;
            CHECK(results == first);
        }
    }
}

TEST_CASE("the docs' C++ compiles and runs") {
    std::string main;
    for (const std::string page : {"docs/cpp.md", "docs/kernels.md", "docs/porting.md", "docs/views.md"}) {
        const std::string snippets = snippets_of(page);
        CHECK_CONTAINS(snippets, "par::");
        main += snippets;
    }
    for (const std::string& compiler : compilers()) {
        const TemporaryFolder folder;
        const std::string source =
            folder.write("docs.cpp", kSnippetPrelude + ("int main() {\n" + main + "}\n"));
        const Finished finished = run({build(compiler, source, folder, {"-Wno-unused-parameter"})});
        CAPTURE(compiler, finished.err);
        CHECK(finished.status == 0);
#ifdef PAR_HAS_POCL
        if (compiler == PAR_GXX) {
            const std::string kernels =
                snippets_of("docs/kernels.md") + snippets_of("docs/porting.md", "par::forall");
            const std::string own =
                folder.write("kernels.cpp", kSnippetPrelude + ("int main() {\n" + kernels + "}\n"));
            const Finished on_device =
                run({build(compiler, own, folder, {"-Wno-unused-parameter"})},
                    {"PAR_BACKEND=opencl", "PAR_STRICT=1", "PAR_CACHE_DIR=" PAR_BUILD "/kernel-cache"});
            CAPTURE(on_device.err);
            CHECK(on_device.status == 0);
        }
#endif
        const std::string readme = folder.write("readme.cpp", snippet("README.md", "par.hpp"));
        CHECK(run({build(compiler, readme, folder, {})}).out == "15\n");
    }
}

TEST_CASE("a mistake gives one error, in plain words") {
    for (const std::string& compiler : compilers()) {
        const TemporaryFolder folder;
        const std::string header = folder.write("all.hpp", "#include <list>\n#include <par/par.hpp>\n");
        const bool is_clang = compiler == PAR_CLANGXX;
        REQUIRE(compile(compiler, header, {"-o", header + (is_clang ? ".pch" : ".gch")}).status == 0);
        for (const Mistake& mistake : kMistakes) {
            const std::string source = folder.write(
                "mistake.cpp",
                std::string("void f(std::vector<float>& v, std::vector<std::string>& strings) {\n") +
                    mistake.code + ";\n}\n");
            const std::string errors = compile(compiler, source, {"-fsyntax-only", "-include", header}).err;
            CAPTURE(compiler, mistake.code, errors);
            const size_t first = errors.find(" error: ");
            CHECK(first != std::string::npos);
            if (first == std::string::npos) continue;
            const std::string rest = errors.substr(first);
            const bool is_quoted = mistake.is_quoted && !is_clang;
            CHECK_CONTAINS(is_quoted ? rest : rest.substr(0, rest.find('\n')), mistake.message);
            if (is_quoted) CHECK(count_lines(rest) < 25);
            CHECK(errors.find(" error: ", first + 1) == std::string::npos);
        }
    }
}

TEST_CASE("log sinks nest across shared libraries that hide their symbols") {
    const std::string prelude = R"(
#include <cstdio>
#include <par/cpp/backends.hpp>
#include <par/par.h>
PAR_API void in_library();
static void log_a_call() {
    int keys[] = {2, 1};
    par_sort(nullptr, par_host_array(keys, 2, PAR_I32), PAR_ASCENDING);
}
static auto print_on_first_line(const char* name) {
    return [name, is_first = true](par_log_level, const char*) mutable {
        if (std::exchange(is_first, false)) std::puts(name);
    };
}
)";
    for (const std::string& compiler : compilers()) {
        const TemporaryFolder library_folder;
        const std::string library =
            build(compiler,
                  library_folder.write("library.cpp",
                                       prelude + "void in_library() { par::log_sink "
                                                 "sink(print_on_first_line(\"inner\")); log_a_call(); }\n"),
                  library_folder, {"-shared", "-fPIC", "-fvisibility=hidden", "-fvisibility-inlines-hidden"});
        const TemporaryFolder folder;
        const std::string source = folder.write("main.cpp", prelude + R"(
int main() {
    {
        par::log_sink sink(print_on_first_line("outer"));
        in_library();
        log_a_call();
    }
    log_a_call();
}
)");
        const Finished finished =
            run({build(compiler, source, folder, {library, "-fvisibility=hidden"})}, {"PAR_LOG=debug"});
        CAPTURE(compiler);
        CHECK(finished.out == "inner\nouter\n");
        CHECK_CONTAINS(finished.err, "par_sort");
    }
}
