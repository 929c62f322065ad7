// Which sorts become sorts of keys. The test device runs those in strict mode, and refuses the others.
#include <algorithm>

#include "cpp/support.h"
#include "support/on_device.h"

using namespace tests;

namespace {

enum class Colour : int8_t { kRed = -1, kGreen, kBlue };
enum class Backwards : uint8_t { kOne, kTwo };
bool operator<(Backwards a, Backwards b) { return static_cast<int>(a) > static_cast<int>(b); }

// Sorts on the host as the standard library does, and returns whether the device does so too.
template <class Less>
bool is_key_sort(const Less& less) {
    fresh_control();
    Ints numbers = random_ints(500, 200);
    for (int& number : numbers) number -= 100;
    Ints expected = numbers;
    std::stable_sort(expected.begin(), expected.end(), less);
    const par::context device = strict_context("testdev");
    par::vector<int> on_device(device, numbers);
    par::sort(strict_context("cpp"), numbers, less);
    CHECK(numbers == expected);
    const std::string failure = failure_of([&] { par::sort(device, on_device, less); });
    if (failure == "no failure") CHECK(on_device.to_host() == expected);
    if (failure != "no failure") CHECK_CONTAINS(failure, "PAR_ERROR_UNSUPPORTED: par::sort: ");
    return failure == "no failure";
}

}  // namespace

TEST_CASE("a generic comparison of keys is a key sort") {
    const int base = 7;
    CHECK(is_key_sort([](auto a, auto b) { return a < b; }));
    CHECK(is_key_sort([](const auto& a, const auto& b) { return b < a; }));
    CHECK(is_key_sort([](auto a, auto b) { return par::abs(a) > par::abs(b); }));
    CHECK(is_key_sort([&](auto a, auto b) { return a % base < b % base; }));
    CHECK(is_key_sort([](auto a, auto b) { return a / 10 != b / 10 ? a / 10 > b / 10 : a < b; }));
    CHECK(is_key_sort([](auto a, auto b) { return std::tuple(a & 3, -a) < std::tuple(b & 3, -b); }));
}

TEST_CASE("any other generic comparison still compiles, and runs on the host") {
    const Ints weights = random_ints(200, 9);
    CHECK(!is_key_sort([](auto a, auto b) { return std::abs(a - 3) < std::abs(b - 3); }));
    CHECK(!is_key_sort([&](auto a, auto b) { return weights[a + 100] < weights[b + 100]; }));
    CHECK(!is_key_sort([](auto a, auto b) { return (a < 0 ? -a : a) < (b < 0 ? -b : b); }));
    CHECK(!is_key_sort([](auto a, auto b) { return a - b < 0; }));
    CHECK(!is_key_sort([](auto a, auto b) { return a + 1 < b + 2 && a != b; }));
    CHECK(!is_key_sort([](auto a, auto b) noexcept { return a < b; }));
    const auto digit_sum = [](auto number) {
        int sum = 0;
        for (; number != 0; number /= 10) sum += number % 10;
        return sum;
    };
    CHECK(!is_key_sort([&](auto a, auto b) { return digit_sum(a) < digit_sum(b); }));
}

TEST_CASE("a comparison that tells the trial's arguments from numbers keeps its own order") {
    const auto magnitude = [](auto number) {
        if constexpr (std::is_signed_v<decltype(number)>) return std::abs(number);
        if constexpr (!std::is_signed_v<decltype(number)>) return number;
    };
    CHECK(!is_key_sort([&](auto a, auto b) { return magnitude(a) < magnitude(b); }));
    const auto bits_of = [](auto number) {
        uint32_t bits = 0;
        std::memcpy(&bits, &number, std::min(sizeof number, sizeof bits));
        return bits;
    };
    CHECK(!is_key_sort([&](auto a, auto b) { return bits_of(a) < bits_of(b); }));
    const Ints weights = random_ints(200, 9);
    const auto weight_of = [&](auto number) noexcept { return weights[number + 100]; };
    CHECK(!is_key_sort([&](auto a, auto b) { return weight_of(a) < weight_of(b); }));
    CHECK(is_key_sort([](auto a, auto b) {
        const auto most = std::numeric_limits<decltype(a)>::max();
        return (a & most) < (b & most);
    }));
}

TEST_CASE("several key columns each have a direction, and move several payloads") {
    fresh_control();
    const par::context on = strict_context(GENERATE("cpp", "testdev"));
    Ints city = {2, 1, 2, 1};
    std::vector<double> price = {1, 2, 3, 4};
    Ints id = {0, 1, 2, 3};
    std::vector<std::array<char, 3>> code = {{'a'}, {'b'}, {'c'}, {'d'}};
    par::sort_by_key(on, par::zip(city, par::descending(price)), par::zip(id, code));
    CHECK(id == Ints{3, 1, 2, 0});
    CHECK(price == std::vector<double>{4, 2, 3, 1});
    CHECK(code[0][0] == 'd');

    par::sort(on, par::zip(city, id), [](auto a, auto b) { return a > b; });
    CHECK(id == Ints{2, 0, 3, 1});
    par::sort_by_key(on, par::zip(id), city, [](auto a, auto b) { return a % 2 > b % 2; });
    CHECK(city == Ints{1, 1, 2, 2});
    par::sort_by_key(on, par::map(id, [](auto v) { return -v; }), id);
    CHECK(id == Ints{3, 2, 1, 0});
    Ints order(4);
    par::argsort(on, par::zip(city, id), order,
                 [](auto a, auto b) { return std::get<1>(a) < std::get<1>(b); });
    CHECK(order == Ints{3, 2, 1, 0});
}

TEST_CASE("a concrete comparison sorts zipped columns on the host") {
    std::vector<char> letters = {'b', 'a', 'c'};
    std::vector<double> weights = {2, 9, 1};
    Ints ids = {0, 1, 2};
    using Key = std::tuple<char, double>;
    par::sort_by_key(par::zip(letters, weights), ids,
                     [](const Key& a, const Key& b) { return std::get<1>(a) < std::get<1>(b); });
    CHECK(letters == std::vector{'c', 'b', 'a'});
    CHECK(ids == Ints{2, 0, 1});
    CHECK(code_thrown_by([&] {
              par::sort(par::zip(letters, weights), [](Key, Key) -> bool { throw Thrown{4}; });
          }) == 4);
    CHECK(weights == std::vector<double>{1, 2, 9});
}

TEST_CASE("enums are keys, unless they have an order of their own") {
    fresh_control();
    const par::context device = strict_context("testdev");
    par::vector<Colour> colours(device, {Colour::kBlue, Colour::kRed, Colour::kGreen, Colour::kRed});
    par::sort(device, colours);
    CHECK(par::unique(device, colours) == 3);
    CHECK(colours.to_host() == std::vector{Colour::kRed, Colour::kGreen, Colour::kBlue, Colour::kBlue});

    std::vector numbers = {Backwards::kOne, Backwards::kTwo};
    par::sort(numbers);
    CHECK(numbers == std::vector{Backwards::kTwo, Backwards::kOne});
    par::vector<Backwards> on_device(device, numbers);
    CHECK_CONTAINS(failure_of([&] { par::sort(device, par::zip(on_device, par::slice(colours, 0, 2))); }),
                   "host callback");
}

TEST_CASE("structs are sorted by a member on a device") {
    struct Item {
        char tag;
        int rank;
    };
    fresh_control();
    const par::context device = strict_context("testdev");
    par::vector<Item> items(device, {{'a', 3}, {'b', 1}, {'c', 2}});
    par::sort_by_key(device, par::map(par::field(items, &Item::rank), [](auto rank) { return rank; }), items);
    CHECK(par::vector<char>(device, par::field(items, &Item::tag)).to_host() == std::vector{'b', 'c', 'a'});
}
