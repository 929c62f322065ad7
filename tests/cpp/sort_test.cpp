// Sorts of any movable type by any comparison.
#include <algorithm>
#include <atomic>
#include <climits>

#include "cpp/support.h"

using namespace tests;

namespace {

// Some are short enough to point into themselves.
Strings random_strings(size_t size) {
    Strings strings;
    for (const int number : random_ints(size, 1 << 20))
        strings.push_back(std::to_string(number) + std::string(number % 24, 'x'));
    return strings;
}

bool by_length(const std::string& a, const std::string& b) { return a.size() < b.size(); }

template <class T, class Less = std::less<>>
std::vector<T> stably_sorted(std::vector<T> values, Less less = {}) {
    std::stable_sort(values.begin(), values.end(), less);
    return values;
}

// It has only a copy, which may throw, and counts how many there are.
struct Copied {
    static inline std::atomic<long> alive = 0;
    static inline std::atomic<long> copies_left = LONG_MAX;

    explicit Copied(int its_key) : key(its_key) { ++alive; }
    Copied(const Copied& other) : key(other.key) {
        if (--copies_left < 0) throw Thrown{2};
        ++alive;
    }
    Copied& operator=(const Copied&) = default;
    ~Copied() { --alive; }

    int key;
};

struct Wide {
    int key;
    int place;
    char padding[200];
};

}  // namespace

TEST_CASE("strings are sorted stably") {
    const size_t size = GENERATE(0, 1, 2, 8, 9, 100, 4097, 16'385, 70'001);
    const Strings strings = random_strings(size);
    for (const par::context& context : {strict_context("cpp"), threaded_context()}) {
        Strings found = strings;
        par::sort(context, found, by_length);
        CHECK((found == stably_sorted(strings, by_length)));
        par::sort(context, found);
        CHECK((found == stably_sorted(strings)));
        found = strings;
        par::sort(context, par::reversed(found), std::greater<>());
        CHECK((found == stably_sorted(strings)));
    }
}

TEST_CASE("move-only, copy-only and wide types are sorted") {
    const par::context context = threaded_context();
    const Ints keys = random_ints(20'000, 500);
    std::vector<std::unique_ptr<int>> pointers;
    std::vector<Copied> copied;
    std::vector<Wide> wide;
    for (const int key : keys) {
        pointers.push_back(std::make_unique<int>(key));
        copied.emplace_back(key);
        wide.push_back({key, static_cast<int>(wide.size())});
    }
    const auto by_key = [](const auto& a, const auto& b) { return a.key < b.key; };
    par::sort(context, pointers, [](const auto& a, const auto& b) { return *a < *b; });
    par::sort(context, copied, by_key);
    par::sort(context, wide, by_key);
    const Ints sorted = stably_sorted(keys);
    CHECK(std::ranges::equal(pointers, sorted, {}, [](const auto& pointer) { return *pointer; }));
    CHECK(std::ranges::equal(copied, sorted, {}, &Copied::key));
    CHECK(std::ranges::equal(wide, sorted, {}, &Wide::key));
    CHECK(std::ranges::is_sorted(wide, {}, [](const Wide& w) { return std::pair(w.key, w.place); }));

    Copied::copies_left = 100;
    CHECK(code_thrown_by([&] { par::sort(context, par::reversed(copied), by_key); }) == 2);
    CHECK(Copied::alive == 20'000);
}

TEST_CASE("a comparison that throws, or is no order, leaves a permutation") {
    const par::context context = threaded_context();
    const Strings strings = random_strings(50'000);
    const Strings sorted = stably_sorted(strings);
    for (const long allowed : {0, 1, 1000, 300'000, 600'000, 700'000}) {
        Strings found = strings;
        std::atomic<long> left = allowed;
        const auto failing = [&](const std::string& a, const std::string& b) {
            return --left < 0 ? throw Thrown{5} : a < b;
        };
        CHECK(code_thrown_by([&] { par::sort(context, found, failing); }) == 5);
        CHECK((stably_sorted(found) == sorted));
    }
    for (const unsigned yes_in_eight : {1, 4, 7, 8}) {
        Strings found = strings;
        std::atomic<uint64_t> calls = 0;
        par::sort(context, found, [&](const std::string&, const std::string&) {
            return (++calls * 0x9e3779b97f4a7c15 >> 61) < yes_in_eight;
        });
        CHECK((stably_sorted(found) == sorted));
    }
}

TEST_CASE("values follow keys of any type") {
    const par::context context = threaded_context();
    const Strings strings = random_strings(20'000);
    Strings keys = strings;
    Ints places(keys.size());
    Ints order(keys.size());
    par::sequence(places);
    par::sort_by_key(context, keys, places, by_length);
    par::argsort(context, strings, order, by_length);
    CHECK((keys == stably_sorted(strings, by_length)));
    CHECK(order == places);
    CHECK(std::ranges::equal(order, keys, {}, [&](int place) { return strings[place]; }));

    // Numbers keep libpar's order, in which NaNs go last.
    std::vector<float> numbers = {NAN, 1, 2};
    Strings names = {"nan", "one", "two"};
    par::sort_by_key(numbers, names, std::greater<>());
    CHECK(names == Strings{"two", "one", "nan"});

    CHECK_CONTAINS(failure_of([&] { par::sort_by_key(keys, names); }), "20000 keys, but 3 values");
    CHECK_CONTAINS(failure_of([&] { par::sort_by_key(names, names); }), "the values overlap the keys");
    CHECK_CONTAINS(failure_of([&] { par::argsort(names, order); }), "3 keys, but 20000 indices");
}

TEST_CASE(
    "a comparison of numbers that only spells < or > is a key sort, and any other keeps its own order") {
    const std::vector<int> given = random_ints(100'000, 1 << 20);
    const auto calls_to_sort = [&](auto less) {
        std::atomic<size_t> calls = 0;
        std::vector<int> numbers = given;
        par::sort(numbers, [&](int a, int b) { return ++calls, less(a, b); });
        CHECK(numbers == stably_sorted(given, less));
        return calls.load();
    };
    CHECK(calls_to_sort(std::less()) < 2 * given.size());
    CHECK(calls_to_sort(std::greater()) < 2 * given.size());
    // A sample cannot tell these from <.
    CHECK(calls_to_sort([](int a, int b) { return a / 2 < b / 2; }) > 2 * given.size());
    const int last = given[1];
    CHECK(calls_to_sort([=](int a, int b) { return std::pair(a == last, a) < std::pair(b == last, b); }) >
          2 * given.size());
}
