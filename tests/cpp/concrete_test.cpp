// Lambdas with concrete parameters, which run on the host.
#include <algorithm>
#include <bitset>
#include <stdexcept>

#include "conformance/patterns.h"
#include "cpp/support.h"
#include "support/log_lines.h"
#include "support/on_device.h"

using namespace tests;

namespace {

// x -> a * x + b. Composing these is associative but not commutative.
struct alignas(32) Affine {
    Affine(uint32_t factor, uint32_t offset) : a(factor), b(offset) {}
    bool operator==(const Affine&) const = default;

    uint32_t a, b;
};

Affine then(const Affine& first, const Affine& second) {
    if ((reinterpret_cast<uintptr_t>(&first) | reinterpret_cast<uintptr_t>(&second)) % alignof(Affine) != 0)
        throw std::logic_error("misaligned");
    return {first.a * second.a, first.b * second.a + second.b};
}

std::vector<Affine> affines(size_t size) {
    std::vector<Affine> maps;
    for (const int number : random_ints(size, 1000)) maps.emplace_back(2 * number + 1, number);
    return maps;
}

Strings digits(size_t size) {
    Strings strings;
    for (const int number : random_ints(size, 10)) strings.push_back(std::to_string(number));
    return strings;
}

struct Overloaded {
    int operator()(int x) { return x + 1; }
    int operator()(double /*x*/) { return 0; }
};

int doubled(int x) { return 2 * x; }

constexpr size_t kMemoryBytes = 1024;

std::bitset<kMemoryBytes> bytes_of(const par_array& array, const uint8_t* memory) {
    const auto width = static_cast<ptrdiff_t>(par_type_size(array.type));
    const ptrdiff_t first = static_cast<const uint8_t*>(array.data) - memory;
    const ptrdiff_t stride = array.stride != 0 ? array.stride : width;
    std::bitset<kMemoryBytes> bytes;
    for (ptrdiff_t j = 0; j < static_cast<ptrdiff_t>(array.size); ++j) {
        for (ptrdiff_t byte = 0; byte < width; ++byte) bytes.set(first + j * stride + byte);
    }
    return bytes;
}

}  // namespace

TEST_CASE("scans and reduces of structs keep their operands' order") {
    const size_t size = GENERATE(size_t{0}, size_t{1}, size_t{100}, kLarge);
    const par::context context = threaded_context();
    const std::vector<Affine> maps = affines(size);
    const Affine init(3, 5);
    CHECK(par::reduce(context, maps, init, then) == std::accumulate(maps.begin(), maps.end(), init, then));

    std::vector<Affine> expected = maps;
    std::vector<Affine> found = maps;
    std::partial_sum(maps.begin(), maps.end(), expected.begin(), then);
    par::inclusive_scan(context, found, found, then);
    CHECK((found == expected));
    std::exclusive_scan(maps.begin(), maps.end(), expected.begin(), init, then);
    par::exclusive_scan(context, maps, found, init, [](const auto& a, const auto& b) { return then(a, b); });
    CHECK((found == expected));
    CHECK(par::last_backend() == built_backends().back());
}

TEST_CASE("transforms take structs, pairs, functions and function objects") {
    const par::context context = threaded_context();
    const Ints in = random_ints(kLarge, 1000);
    std::vector<std::pair<int, double>> pairs(kLarge);
    par::transform(context, in, par::indices(), pairs,
                   [](int x, size_t i) { return std::pair(x, 0.5 * static_cast<double>(i)); });
    // In place, with a result that is built from its own argument.
    par::transform(context, pairs, pairs,
                   [](const auto& p) { return std::pair<int, double>(p.second, p.first); });
    CHECK(pairs.back() == std::pair<int, double>((kLarge - 1) / 2, in.back()));

    Ints out(kLarge);
    par::transform(context, pairs, out, &std::pair<int, double>::second);
    CHECK(out == in);
    par::transform(context, out, out, doubled);
    par::transform(context, out, out, Overloaded());
    par::transform(context, par::reversed(out), par::reversed(out), std::function<int(int)>(doubled));
    par::transform(context, out, out, [own = std::make_unique<int>(2)](int x) { return x - *own; });
    CHECK(par::count_if(context, out, in, [](int x, int y) { return x == 4 * y; }) == kLarge);
}

TEST_CASE("types that own memory are transformed, reduced and scanned") {
    const par::context context = threaded_context();
    const Strings in = digits(3000);
    Strings out(in.size());
    par::transform(context, in, par::indices(), out,
                   [](const std::string& s, int64_t i) { return std::string(i % 40, s[0]); });
    CHECK(out[2999] == std::string(39, in[2999][0]));
    CHECK(par::transform_reduce(context, out, size_t{0}, std::plus<>(), &std::string::size) ==
          size_t{75} * 780);

    const std::string whole = std::accumulate(in.begin(), in.end(), std::string());
    CHECK(par::reduce(context, in) == whole);
    CHECK(par::reduce(context, in, [](auto& a, auto& b) { return a + b; }) == whole);
    CHECK(par::reduce(context, in, std::string(">")) == ">" + whole);
    CHECK(par::reduce(context, in, par::maximum()) == "9");
    CHECK_CONTAINS(failure_of([] { par::reduce(Strings(), par::maximum()); }), "needs an initial value");

    Strings expected(in.size());
    std::partial_sum(in.begin(), in.end(), expected.begin());
    par::inclusive_scan(context, in, out);
    CHECK((out == expected));
    out = in;
    par::exclusive_scan(context, out, out, ">");
    CHECK((out[0] == ">" && out[1234] == ">" + expected[1233] && out[2999] == ">" + expected[2998]));
}

TEST_CASE("for_each visits each element once, where it lies") {
    const par::context context = threaded_context();
    Ints numbers(kLarge);
    par::for_each(context, numbers, [&](auto& x) { x += static_cast<int>(&x - numbers.data()); });
    par::for_each(context, par::reversed(numbers), [](int& x) { ++x; });
    par::for_each(context, par::indices(kLarge), [&](size_t i) { numbers[i] -= static_cast<int>(i); });
    CHECK(numbers == Ints(kLarge, 1));
    par::for_each(context, Ints(), [](int) { throw Thrown{1}; });
}

TEST_CASE("an exception reaches the caller as it was thrown") {
    const par::context context = threaded_context();
    Ints numbers(kLarge);
    std::iota(numbers.begin(), numbers.end(), 0);
    Ints out(kLarge);
    Strings strings(kLarge);
    const auto map = [](int x) { return x % 1000 == 999 ? throw Thrown{7} : x; };
    const auto combine = [&](int a, int b) { return std::max(a, map(b)); };
    const auto to_text = [&](int x) { return std::to_string(map(x)); };
    CHECK(code_thrown_by([&] { par::for_each(context, numbers, map); }) == 7);
    CHECK(code_thrown_by([&] { par::transform(context, numbers, out, map); }) == 7);
    CHECK(code_thrown_by([&] { par::transform(context, numbers, strings, to_text); }) == 7);
    CHECK(code_thrown_by([&] { par::reduce(context, numbers, combine); }) == 7);
    CHECK(code_thrown_by([&] { par::transform_reduce(context, numbers, 0, std::plus<>(), map); }) == 7);
    CHECK(code_thrown_by([&] { par::inclusive_scan(context, numbers, out, combine); }) == 7);
    CHECK(code_thrown_by([&] { par::copy_if(context, numbers, out, map); }) == 7);
    CHECK(code_thrown_by(
              [&] { par::reduce_by_key(context, Ints(kLarge), numbers, par::discard, out, combine); }) == 7);
    CHECK(par::reduce(context, numbers, par::maximum()) == static_cast<int>(kLarge - 1));
}

TEST_CASE("wrong sizes and overlaps are refused for elements that libpar never sees") {
    Strings strings = digits(10);
    const Strings before = strings;
    const auto same = [](const std::string& s) { return s; };
    CHECK_CONTAINS(failure_of([&] { par::transform(digits(9), strings, same); }),
                   "par::transform: an input has 9 elements, but the call has 10");
    CHECK_CONTAINS(failure_of([&] { par::transform(par::reversed(strings), strings, same); }),
                   "overlaps an input");
    CHECK_CONTAINS(
        failure_of([&] { par::inclusive_scan(par::slice(strings, 0, 9), par::slice(strings, 1, 9)); }),
        "overlaps an input");
    CHECK_CONTAINS(failure_of([&] { par::for_each(par::view<std::string>(nullptr, 3), same); }),
                   "a null pointer");
    CHECK(strings == before);

    std::vector<std::pair<int, int>> pairs = {{1, 0}, {2, 0}};
    const auto firsts = par::field(pairs, &std::pair<int, int>::first);
    const auto next = [](int64_t i, const par::table<int>& x) { return x[i + 1]; };
    CHECK_CONTAINS(failure_of([&] { par::transform(par::indices(), par::indexed(firsts), firsts, next); }),
                   "overlaps an indexed input");
    par::transform(par::indices(), par::indexed(firsts), par::field(pairs, &std::pair<int, int>::second),
                   next);
    CHECK(pairs == std::vector<std::pair<int, int>>{{1, 2}, {2, 0}});
}

TEST_CASE("host code on a device's elements is a fallback") {
    fresh_control();
    const auto by_last_digit = [](int a, int b) { return a % 10 < b % 10; };
    const auto next = [](int64_t i, const par::table<int>& x) { return x[i + 1]; };
    const par::context lenient({.backend = "testdev", .strict = false});
    par::vector<int> numbers(lenient, {13, 21, 32});
    Ints out(3);
    const LogLines log;
    par::for_each(lenient, numbers, [](int& x) { x += 100; });
    CHECK(log.lines.size() == 1);
    par::sort(lenient, numbers, by_last_digit);
    par::transform(lenient, numbers, numbers, doubled);
    par::transform(lenient, par::indices(), par::indexed(numbers), out, next);
    CHECK(numbers.to_host() == Ints{242, 264, 226});
    CHECK(out == Ints{264, 226, 0});

    const par::context strict = strict_context("testdev");
    const std::string refused = "PAR_ERROR_UNSUPPORTED";
    CHECK_CONTAINS(failure_of([&] { par::for_each(strict, numbers, doubled); }), refused);
    CHECK_CONTAINS(failure_of([&] { par::sort(strict, numbers, by_last_digit); }), refused);
    CHECK_CONTAINS(failure_of([&] { par::transform(strict, numbers, numbers, doubled); }), refused);
    par::sort(strict, out, by_last_digit);
    CHECK(out == Ints{0, 264, 226});
}

TEST_CASE("C++ and C refuse exactly the arrays that share a byte") {
    using Triple = std::array<uint8_t, 3>;
    std::vector<uint8_t> memory(kMemoryBytes);
    conformance::Random random(1);
    const auto random_array = [&](size_t size, par_type type, size_t least_stride) {
        const auto stride = static_cast<ptrdiff_t>(least_stride + random.below(20));
        return par_array{&memory[450 + random.below(100)], size, random.one_in(2) ? stride : -stride, type,
                         0};
    };
    const auto by_value = [](uint8_t a, uint8_t b) { return a < b; };
    const auto first_of = [](const par::table<Triple>& table) { return table[0][0]; };
    std::array<size_t, 2> outcomes{};
    for (int round = 0; round < 10'000; ++round) {
        const size_t size = random.below(16);
        const par::view<uint8_t> keys(random_array(size, PAR_U8, 1));
        const par::view<Triple> values(random_array(size, PAR_RECORD(3), 3));
        // An input may be packed, or have elements that overlap each other.
        const par::view<const Triple> table(random_array(random.below(16), PAR_RECORD(3), 0));
        const auto meets_keys = [&](const par_array& other) {
            return (bytes_of(keys.native(), memory.data()) & bytes_of(other, memory.data())).any();
        };
        const auto is_refused = [](const std::function<void()>& call) {
            return failure_of(call).find("overlap") != std::string::npos;
        };
        const bool shares_a_byte = meets_keys(values.native());
        ++outcomes.at(shares_a_byte ? 1 : 0);
        CAPTURE(round);
        REQUIRE(is_refused([&] { par::sort_by_key(par::seq, keys, values); }) == shares_a_byte);
        REQUIRE(is_refused([&] { par::sort_by_key(par::seq, keys, values, by_value); }) == shares_a_byte);
        REQUIRE(is_refused([&] { par::transform(par::seq, par::indexed(table), keys, first_of); }) ==
                meets_keys(table.native()));
    }
    CHECK(std::min(outcomes[0], outcomes[1]) > 2000);
}

TEST_CASE("host code may read one field of some structs and write another, with any strides") {
    struct Person {
        std::string name;
        size_t length;
    };
    std::vector<Person> people = {{"a", 0}, {"bb", 0}, {"ccc", 0}, {"dddd", 0}};
    const auto length_of = [](const std::string& name) { return name.size(); };
    const auto lengths = par::field(people, &Person::length);
    par::transform(par::field(people, &Person::name), par::reversed(lengths), length_of);
    CHECK((people[0].length == 4 && people[3].length == 1));

    par_array every_other = par::slice(lengths, 0, 2).native();
    every_other.stride *= 2;
    par::transform(par::slice(par::field(people, &Person::name), 0, 2), par::view<size_t>(every_other),
                   length_of);
    CHECK((people[0].length == 1 && people[2].length == 2));
}

TEST_CASE("a single element is in place whatever its stride") {
    Strings words = {"a", "b"};
    const auto twice = [](const std::string& word) { return word + word; };
    par::transform(par::slice(par::reversed(words), 0, 1), par::slice(words, 1, 1), twice);
    CHECK(words == Strings{"a", "bb"});
    CHECK_CONTAINS(failure_of([&] { par::transform(par::reversed(words), words, twice); }), "overlaps");
}
