#include "gpu/disk_cache.h"

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <fstream>
#include <thread>

#include "support/catch.h"
#include "support/process.h"

namespace fs = std::filesystem;
using gpu::DiskCache;

namespace {

const std::string kImage("an\0image\n", 9);

std::vector<fs::path> files_in(const fs::path& folder) { return {fs::directory_iterator(folder), {}}; }

}  // namespace

TEST_CASE("an entry is found under its key alone, in a folder that is the user's") {
    const tests::TemporaryFolder home;
    const fs::path folder = home.path() / "not/yet/there";
    CHECK(!DiskCache(folder).find("key"));
    REQUIRE(DiskCache(folder).store("key", kImage));
    CHECK(DiskCache(folder).find("key") == kImage);
    CHECK(!DiskCache(folder).find("ke"));
    CHECK(fs::status(folder).permissions() == fs::perms::owner_all);

    // As if two keys had one hash.
    const std::string entry = tests::read_file(files_in(folder)[0]);
    REQUIRE(DiskCache(home.path() / "other").store("yek", kImage));
    std::ofstream(files_in(home.path() / "other")[0], std::ios::binary) << entry;
    CHECK(!DiskCache(home.path() / "other").find("yek"));
}

TEST_CASE("any damage is a miss, and the entry can be written again") {
    const tests::TemporaryFolder folder;
    const DiskCache cache(folder.path());
    REQUIRE(cache.store("key", kImage));
    const fs::path file = files_in(folder.path())[0];
    const std::string whole = tests::read_file(file);
    std::vector<std::string> damaged{whole + '\0'};
    for (size_t at = 0; at < whole.size(); ++at) {
        damaged.push_back(whole.substr(0, at));
        damaged.push_back(whole);
        damaged.back()[at] ^= 4;
    }
    for (const std::string& contents : damaged) {
        std::ofstream(file, std::ios::binary) << contents;
        CHECK(!cache.find("key"));
    }

    fs::remove(file);
    REQUIRE(mkfifo(file.c_str(), S_IRWXU) == 0);
    CHECK(!cache.find("key"));
    REQUIRE(cache.store("key", kImage));
    CHECK(cache.find("key") == kImage);

    fs::remove(file);
    fs::create_directory(file);
    CHECK(!cache.find("key"));
    CHECK(!cache.store("key", kImage));
    CHECK(files_in(folder.path()).size() == 1);
}

TEST_CASE("beside other writers, a reader always gets one whole entry") {
    const tests::TemporaryFolder folder;
    const auto image = [](int writer) { return std::string(100'000 + writer, static_cast<char>(writer)); };
    REQUIRE(DiskCache(folder.path()).store("key", image(0)));
    std::atomic<int> failures = 0;
    std::vector<std::jthread> writers;
    for (int writer = 1; writer <= 4; ++writer) {
        writers.emplace_back([&, writer] {
            const DiskCache cache(folder.path());
            for (int round = 0; round < 100; ++round) {
                const bool is_stored = cache.store("key", image(writer));
                const auto found = cache.find("key");
                if (!is_stored || !found || *found != image(found->front())) ++failures;
            }
        });
    }
    writers.clear();
    CHECK(failures == 0);
    CHECK(files_in(folder.path()).size() == 1);
}

TEST_CASE("a cache that cannot be written still serves what it has") {
    const tests::TemporaryFolder folder;
    REQUIRE(DiskCache(folder.path()).store("old", kImage));
    fs::permissions(files_in(folder.path())[0], static_cast<fs::perms>(0444));
    fs::permissions(folder.path(), static_cast<fs::perms>(0555));
    CHECK(tests::in_child([&]() -> std::string {
              constexpr uid_t kNobody = 65534;
              if (geteuid() == 0 && setuid(kNobody) != 0) return "root could not give up its rights";
              if (DiskCache(folder.path()).store("new", kImage)) return "it was written";
              if (DiskCache(folder.path() / "inner").store("new", kImage)) return "a folder was made";
              return DiskCache(folder.path()).find("old") == kImage ? "served" : "not found";
          }) == "served");
    fs::permissions(folder.path(), fs::perms::owner_all);

    CHECK(!DiskCache("").store("key", kImage));
    CHECK(!DiskCache(folder.write("a file", "")).store("key", kImage));
    CHECK(tests::in_child([&] {
              const rlimit limit{100, 100};
              setrlimit(RLIMIT_FSIZE, &limit);
              return DiskCache(folder.path()).store("key", std::string(1000, 'x')) ? "written" : "dropped";
          }) == "dropped");
}

TEST_CASE("the entries that were used last are kept, and files that are not entries") {
    const tests::TemporaryFolder folder;
    const DiskCache cache(folder.path(), 3500);
    const std::string image(1000, 'x');
    const std::string others = folder.write("notes", std::string(5000, 'x'));
    for (const char* key : {"a", "b", "c"}) {
        REQUIRE(cache.store(key, image));
        for (const fs::path& file : files_in(folder.path()))
            fs::last_write_time(file, fs::last_write_time(file) - std::chrono::hours(1));
    }
    REQUIRE(cache.find("a"));
    REQUIRE(cache.store("d", image));
    CHECK(!cache.find("b"));
    for (const char* key : {"a", "c", "d"}) CHECK(cache.find(key) == image);
    CHECK(fs::exists(others));
}
