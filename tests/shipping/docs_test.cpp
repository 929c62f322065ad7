// The docs' links, transcripts and samples. Their C++ is in cpp/compilers_test.cpp, and their builds beside
// this file.
#include <regex>
#include <set>
#include <sstream>

#include "support/catch.h"
#include "support/contexts.h"
#include "support/installation.h"
#include "support/log_lines.h"
#include "support/snippets.h"
#include "support/views.h"

using namespace tests;
namespace fs = std::filesystem;

namespace {

// The transcript's commands, each followed by what it prints here.
std::string replay(const std::string& transcript, const std::string& folder) {
    std::string replayed;
    std::istringstream lines(transcript);
    for (std::string line; std::getline(lines, line);) {
        if (!line.starts_with("$ ")) continue;
        replayed +=
            line + "\n" + run({"sh", "-c", "PATH=" PAR_BIN ":$PATH; " + line.substr(2)}, {}, folder).out;
    }
    return replayed;
}

std::string without_spaces(std::string text) {
    std::erase_if(text, [](char letter) { return letter == ' ' || letter == '\n'; });
    return text;
}

// A Markdown page's lines, without its fenced blocks.
std::vector<std::string> prose_of(const fs::path& page) {
    std::vector<std::string> prose;
    bool in_block = false;
    std::istringstream lines(read_file(page));
    for (std::string line; std::getline(lines, line);) {
        if (line.starts_with("```")) {
            in_block = !in_block;
        } else if (!in_block) {
            prose.push_back(line);
        }
    }
    return prose;
}

// The anchors that GitHub gives to a page's headings.
std::set<std::string> anchors_of(const fs::path& page) {
    std::set<std::string> anchors;
    for (const std::string& line : prose_of(page)) {
        if (!line.starts_with('#')) continue;
        std::string anchor;
        for (const unsigned char letter : line.substr(line.find(' ') + 1)) {
            if (letter == ' ') anchor += '-';
            if (std::isalnum(letter) != 0 || letter == '-' || letter == '_')
                anchor += static_cast<char>(std::tolower(letter));
        }
        anchors.insert(anchor);
    }
    return anchors;
}

std::vector<std::string> relative_links_of(const fs::path& page) {
    static const std::regex code_or_link(R"(`[^`]*`|\]\(([^):]*)\))");
    std::vector<std::string> links;
    for (const std::string& line : prose_of(page)) {
        for (std::sregex_iterator match(line.begin(), line.end(), code_or_link), end; match != end; ++match) {
            if ((*match)[1].matched) links.push_back((*match)[1]);
        }
    }
    return links;
}

// Checks the links of the pages in `root` and its docs folder, and of each page that they lead to.
// Returns the pages' paths from `root`.
std::set<fs::path> check_links(const fs::path& root) {
    std::vector<fs::path> pending;
    for (const fs::path& folder : {root, root / "docs"})
        pending.insert(pending.end(), fs::directory_iterator(folder), {});
    std::set<fs::path> pages;
    size_t anchors = 0;
    while (!pending.empty()) {
        const fs::path page = pending.back();
        pending.pop_back();
        if (page.extension() != ".md" || !pages.insert(page.lexically_relative(root)).second) continue;
        for (const std::string& link : relative_links_of(page)) {
            const size_t hash = link.find('#');
            const fs::path target =
                hash == 0 ? page : (page.parent_path() / link.substr(0, hash)).lexically_normal();
            const bool is_in_root = fs::exists(target) && *target.lexically_relative(root).begin() != "..";
            CAPTURE(page, link);
            CHECK(is_in_root);
            if (!is_in_root) continue;
            pending.push_back(target);
            if (hash == std::string::npos) continue;
            CHECK(anchors_of(target).contains(link.substr(hash + 1)));
            ++anchors;
        }
    }
    CHECK(anchors > 0);
    return pages;
}

}  // namespace

TEST_CASE("every page is installed, and its links work there and in the source tree", "[docs]") {
    const Installation installation;
    const std::set<fs::path> pages = check_links(PAR_SOURCE);
    CHECK(pages.contains("README.md"));
    CHECK(check_links(installation.prefix() + "/share/doc/libpar") == pages);
}

TEST_CASE("the README's transcript is what its example prints", "[docs]") {
    if (built_backends().size() < 4) SKIP_TEST("it needs tbb.so and omp.so");
    const TemporaryFolder checkout;
    std::filesystem::create_directory(checkout.path() / "build");
    std::filesystem::create_directory_symlink(PAR_BUILD, checkout.path() / "build/release");
    for (const std::string folder : {"include", "examples"})
        std::filesystem::create_directory_symlink(PAR_SOURCE "/" + folder, checkout.path() / folder);
    const std::string transcript = snippet("README.md", "./hello");
    CHECK(replay(transcript, checkout.path()) == transcript);
}

TEST_CASE("the operators' page shows expressions that give what it says", "[docs]") {
    const std::vector<float> x{3, 0, 5};
    const std::vector<std::vector<float>> expected{{9, 0, 15}, {3, 0, 5}, {18, 0, 50},
                                                   {9, 0, 25}, {0, 1, 4}, {-3, 5, -5}};
    const std::array<size_t, 6> input_counts{2, 2, 1, 1, 0, 1};
    const std::array inputs{view(x), view(x)};
    std::istringstream lines(snippet("docs/operators.md", "local names"));
    size_t row = 0;
    for (std::string line; std::getline(lines, line); ++row) {
        CAPTURE(line);
        const std::string text = line.substr(0, line.find("   "));
        const conformance::Operator op = row == 0
                                             ? conformance::parse(text, {conformance::Column::of<float>({2})})
                                             : conformance::parse(text);
        const std::vector<float> out(x.size());
        // A tuple's first column is the input itself.
        const std::vector<float> first(x.size());
        const bool is_tuple = line.find("a tuple") != std::string::npos;
        Views views;
        const par_array outputs = is_tuple ? views.zip({view(first), view(out)}) : view(out);
        REQUIRE_OK(par_transform(nullptr, inputs.data(), input_counts.at(row), outputs, op.get()));
        CHECK(out == expected[row]);
        if (is_tuple) CHECK(first == x);
    }
    CHECK(row == expected.size());
}

TEST_CASE("the views' page has C that compiles and runs", "[docs]") {
    if (std::string(PAR_C_FLAGS).find("-fsanitize") != std::string::npos)
        SKIP_TEST("a library with sanitizers needs them in the program too");
    const TemporaryFolder folder;
    const std::string source =
        folder.write("views.c", "#include <par/par.h>\nint main(void) {\n" +
                                    snippet("docs/views.md", "par_view_array") + "}\n");
    const std::string program = folder.path() / "views";
    output_of({PAR_C_COMPILER, "-std=c99", "-pedantic-errors", "-Wall", "-Werror", "-I",
               std::string(PAR_SOURCE) + "/include", source, "-o", program, PAR_LIBRARY,
               std::string("-Wl,-rpath,") + PAR_BUILD "/lib"});
    CHECK(run({program}).status == 0);
}

TEST_CASE("parctl's page shows what it prints for a faulty plugin", "[docs]") {
    const std::string transcript = snippet("docs/parctl.md", "nan_first");
    CHECK(replay(transcript, PAR_TEST_PLUGINS "/faulty") == transcript + "\n");
}

TEST_CASE("the plugin guide shows the signature that the core prints", "[docs]") {
    const conformance::Context context = conformance::create_context({.backend = "printer,cpp"});
    const std::vector<float> x(1);
    const std::vector<float> out(1);
    const std::array inputs{view(x), view(x)};
    const conformance::Operator op =
        conformance::parse("(x, t, a) => a * x + t[i]", {conformance::Column::of<float>({2})});
    const LogLines log(PAR_LOG_ERROR);
    REQUIRE_OK(par_transform(context.get(), inputs.data(), inputs.size(), view(out), op.get()));
    REQUIRE(log.lines.size() == 1);
    CHECK_CONTAINS(without_spaces(log.lines[0]), without_spaces(snippet("docs/plugins.md", "PAR_FUNCTION")));
}
