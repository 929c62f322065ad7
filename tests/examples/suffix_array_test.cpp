#include <algorithm>
#include <cstdio>
#include <cstring>
#include <utility>

#include "support/catch.h"
#include "support/client.h"
#include "support/contexts.h"

using namespace tests;
namespace fs = std::filesystem;

namespace {

// Linear time: neighbours are in order if their first bytes are, or else the suffixes after those.
bool is_suffix_array(const std::string& text, const std::vector<uint32_t>& suffixes) {
    std::vector<size_t> place(text.size() + 1);  // from 1, and 0 for the empty suffix
    for (size_t j = 0; j < suffixes.size(); ++j) {
        if (suffixes[j] >= text.size() || std::exchange(place[suffixes[j]], j + 1) != 0) return false;
    }
    const auto key = [&](uint32_t start) {
        return std::pair(static_cast<unsigned char>(text[start]), place[start + 1]);
    };
    return suffixes.size() == text.size() && std::ranges::is_sorted(suffixes, {}, key);
}

// Whether some passage of this length comes twice, given a right suffix array.
bool repeats(const std::string& text, const std::vector<uint32_t>& suffixes, size_t length) {
    return std::ranges::adjacent_find(suffixes, [&](uint32_t a, uint32_t b) {
               return std::max(a, b) + length <= text.size() &&
                      text[a + length - 1] == text[b + length - 1] &&
                      std::memcmp(&text[a], &text[b], length) == 0;
           }) != suffixes.end();
}

// Returns what the example printed.
std::string check_suffix_array(const std::string& file, const std::string& backend) {
    const TemporaryFolder folder;
    const std::string output = folder.write("suffixes", "");
    const Finished finished =
        run({PAR_BIN "/suffix_array", file, output}, {"PAR_BACKEND=" + backend, "PAR_STRICT=1"});
    CAPTURE(file, finished.out, finished.err);
    REQUIRE(finished.status == 0);
    const std::string text = read_file(file);
    CHECK(finished.out.starts_with(std::to_string(text.size()) + " bytes on " + backend + " in "));

    const std::string bytes = read_file(output);
    std::vector<uint32_t> suffixes(bytes.size() / sizeof(uint32_t));
    std::ranges::copy(bytes, reinterpret_cast<char*>(suffixes.data()));
    REQUIRE(is_suffix_array(text, suffixes));

    size_t length = 0;
    std::array<size_t, 2> at{};
    const std::string result = finished.out.substr(finished.out.find('\n') + 1);
    if (std::sscanf(result.c_str(), "longest repeated passage: %zu bytes, at %zu and %zu", &length, at.data(),
                    &at[1]) == 3) {
        CHECK((at[0] < at[1] && at[1] + length <= text.size() &&
               text.compare(at[0], length, text, at[1], length) == 0));
    }
    CHECK(!repeats(text, suffixes, length + 1));
    return finished.out;
}

}  // namespace

TEST_CASE("the README shows hello.c, which runs") {
    CHECK_CONTAINS(read_file(PAR_SOURCE "/README.md"), read_file(PAR_SOURCE "/examples/hello.c"));
    CHECK(run({PAR_BIN "/hello"}).out == "-1 0.5 2 3.5, sorted on " + kBest + "\n");
}

TEST_CASE("the suffix array example is right on awkward little files") {
    const TemporaryFolder folder;
    CHECK_CONTAINS(check_suffix_array(folder.write("text", "banana"), "cpp"), "3 bytes, at 1 and 3\nana\n");
    for (const std::string& text : {std::string(), std::string("a"), std::string("abc")}) {
        CHECK_CONTAINS(check_suffix_array(folder.write("text", text), "cpp"), "nothing is repeated");
    }
    CHECK_CONTAINS(check_suffix_array(folder.write("text", std::string(100, '\0')), "cpp"),
                   "99 bytes, at 0 and 1\n\\x00");
    const Finished missing = run({PAR_BIN "/suffix_array", "/nowhere/file"});
    CHECK(missing.status == 1);
    CHECK_CONTAINS(missing.err, "/nowhere/file: No such file");
}

// The C++ library's headers are real text, with long repeats, that every machine with the compiler has.
TEST_CASE("the suffix array example is right on a real file of over 10 MB under each backend") {
    constexpr size_t kWanted = 10'500'000;
    std::vector<fs::path> files;
    for (const auto& entry : fs::recursive_directory_iterator(PAR_STANDARD_HEADERS)) {
        if (entry.is_regular_file()) files.push_back(entry.path());
    }
    std::ranges::sort(files);
    std::string text;
    for (size_t index = 0; index < files.size() && text.size() < kWanted; ++index)
        text += read_file(files[index]);
    if (text.size() < kWanted) SKIP_TEST(PAR_STANDARD_HEADERS " holds too little text");
    const TemporaryFolder folder;
    const std::string file = folder.write("headers.txt", text);
    for (const std::string& backend : built_backends()) check_suffix_array(file, backend);
}
