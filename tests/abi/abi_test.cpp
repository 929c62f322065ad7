#include <algorithm>
#include <array>
#include <regex>
#include <sstream>

#include "support/catch.h"
#include "support/client.h"
#include "support/contexts.h"
#include "support/installation.h"

using namespace tests;
namespace fs = std::filesystem;

namespace {

constexpr const char* kHeaders = PAR_SOURCE "/include/par";
constexpr const char* kFunctionPattern = R"(\nPAR_API [^(]*\b(\w+)\()";

std::vector<fs::path> c_headers(const fs::path& folder = kHeaders) {
    std::vector<fs::path> headers;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
        if (entry.path().extension() == ".h") headers.push_back(entry.path());
    }
    return headers;
}

// The first group of each match, in all C headers.
std::vector<std::string> declared(const std::string& pattern, const fs::path& folder = kHeaders) {
    const std::regex expression(pattern);
    std::vector<std::string> names;
    for (const fs::path& header : c_headers(folder)) {
        const std::string text = read_file(header);
        for (std::sregex_iterator match(text.begin(), text.end(), expression), end; match != end; ++match)
            names.push_back((*match)[1]);
    }
    return names;
}

Finished first_client(const std::string& backend) {
    return run({PAR_BIN "/par_test_first_client", backend}, {"PAR_PLUGIN_PATH=" PAR_TEST_PLUGINS "/first"});
}

Finished compare_abi(const std::string& baseline, const std::string& library) {
    const std::string insides = PAR_SOURCE "/tests/abi/insides.suppr";
    return run({PAR_ABIDIFF, "--no-added-syms", "--no-architecture", "--fail-no-debug-info", "--suppressions",
                insides, baseline, library});
}

}  // namespace

TEST_CASE("pins.c has every struct and enumerator") {
    const std::string pins = read_file(PAR_SOURCE "/tests/abi/pins.c");
    const std::vector<std::string> structs = declared(R"(typedef struct (\w+) \{)");
    const std::vector<std::string> enumerators = declared(R"((PAR_\w+) = -?\d)");
    CHECK((structs.size() > 10 && enumerators.size() > 50));
    for (const std::string& name : structs) CHECK_CONTAINS(pins, "ENDS(" + name + ",");
    for (const std::string& name : enumerators) CHECK_CONTAINS(pins, "VALUE(" + name + ",");
}

TEST_CASE("libpar.so.1 exports every declared function, and the first release's alone as PAR_1") {
    CHECK_CONTAINS(output_of({"readelf", "-d", PAR_LIBRARY}), "soname: [libpar.so.1]");
    const std::string exported = output_of({"nm", "-D", "--defined-only", PAR_LIBRARY});
    const std::vector<std::string> functions = declared(kFunctionPattern);
    const std::vector<std::string> first = declared(kFunctionPattern, PAR_SOURCE "/tests/abi/first/par");
    CHECK(functions.size() > 60);
    for (const std::string& name : functions) {
        if (name == "par_plugin_entry") continue;
        CAPTURE(name);
        CHECK_CONTAINS(exported, " " + name + "@@PAR_");
        const bool is_in_first_node = exported.find(" " + name + "@@PAR_1\n") != std::string::npos;
        CHECK(is_in_first_node == (std::ranges::find(first, name) != first.end()));
    }
}

TEST_CASE("libpar.so exports only par_*, versioned, and needs only the C and C++ runtimes") {
    std::istringstream symbols(
        output_of({"nm", "-D", "--defined-only", "--format=just-symbols", PAR_LIBRARY}));
    for (std::string symbol; symbols >> symbol;) {
        CAPTURE(symbol);
        CHECK((symbol.starts_with("PAR_") ||
               (symbol.starts_with("par_") && symbol.find("@@PAR_") != symbol.npos)));
    }
    const std::string dynamic = output_of({"readelf", "-d", PAR_LIBRARY});
    CHECK_CONTAINS(dynamic, "NEEDED");
    std::istringstream lines(dynamic);
    for (std::string line; std::getline(lines, line);) {
        if (line.find("NEEDED") == std::string::npos) continue;
        const std::array allowed{"[libc.",    "[libm.",  "[libstdc++.",  "[libgcc_s.",
                                 "[ld-linux", "[libdl.", "[libpthread.", "san.so"};
        CAPTURE(line);
        CHECK(std::ranges::any_of(allowed,
                                  [&](const char* name) { return line.find(name) != std::string::npos; }));
    }
}

TEST_CASE("each C header compiles alone as pedantic C99 and C++17") {
    const std::string include = "-I" PAR_SOURCE "/include";
    for (const auto& [language, standard] : {std::pair{"c", "-std=c99"}, {"c++", "-std=c++17"}}) {
        std::vector<std::string> command{PAR_C_COMPILER, standard,  "-pedantic-errors", "-Wall",
                                         "-Wextra",      "-Werror", "-fsyntax-only",    include,
                                         "-x",           language};
        const TemporaryFolder folder;
        for (const fs::path& header : c_headers())
            command.push_back(
                folder.write(header.stem(), "#include <par/" + header.filename().string() + ">\n"));
        const Finished finished = run(command);
        CAPTURE(language, finished.err);
        CHECK(finished.status == 0);
    }
}

TEST_CASE("a client and plugins that were built with the first headers still run") {
    const auto report_of = [](const std::string& backend) {
        return "parts=1 devices=0\ntransform on " + backend + "\nsort on " + backend + "\n";
    };
    for (const std::string& backend : built_backends())
        CHECK(first_client(backend).out == report_of(backend));

    const Finished on_host = first_client("first");
    CHECK(on_host.out == "parts=5 devices=0\ntransform on first\nsort on first\n");
    CHECK_CONTAINS(on_host.err, "transforming on the host");
    const Finished on_device = first_client("first_device");
    CHECK(on_device.out == "parts=7 devices=1\ntransform on first_device\nsort on first_device\n");
    CHECK_CONTAINS(on_device.err, "transforming on a device");
}

TEST_CASE("abidiff finds no break of the baselines, and would find one") {
    if (std::string(PAR_ABIDIFF).empty()) SKIP_TEST("it needs Par_CHECK_ABI");
    const TemporaryFolder folder;
    struct Interface {
        std::string baseline;
        std::string library;
        std::vector<std::string> fields;
    };
    for (const auto& [baseline, library, fields] :
         {Interface{"libpar.abi", PAR_LIBRARY, {"stride", "host_backend"}},
          Interface{"plugin.abi", PAR_BUILD "/lib/par/cpp.so", {"probe", "output_count"}}}) {
        const std::string path = PAR_SOURCE "/tests/abi/" + baseline;
        const Finished kept = compare_abi(path, library);
        CAPTURE(baseline, kept.out, kept.err);
        CHECK(kept.status == 0);
        // What a context holds may change, and that must not hide a break beside it.
        const std::string other_insides =
            std::regex_replace(read_file(path), std::regex("(name='par_context' size-in-bits=')"), "$018");
        CHECK(compare_abi(folder.write("insides.abi", other_insides), library).status == 0);
        for (const std::string& field : fields) {
            const std::regex offset("bits='\\d+'(>\\s*<var-decl name='" + field + "')");
            const std::string moved = std::regex_replace(other_insides, offset, "bits='8'$1");
            CHECK_CONTAINS(compare_abi(folder.write("moved.abi", moved), library).out, "offset changed");
        }
    }
}
