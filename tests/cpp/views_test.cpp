// Lazy views through the C++ layer. The test device has no host callbacks, so in strict mode whatever runs
// there was a built-in or traced.
#include "cpp/support.h"
#include "support/on_device.h"

using namespace tests;
using Floats = std::vector<float>;

namespace {

struct Backends {
    Backends() { fresh_control(); }

    template <class Body>
    static void each(const Body& body) {
        for (const char* name : {"cpp", "testdev"}) {
            CAPTURE(name);
            body(strict_context(name));
            CHECK(par::last_backend() == name);
        }
    }
};

}  // namespace

TEST_CASE_METHOD(Backends, "a traced lambda takes and gives tuples") {
    each([](const par::context& on) {
        const Ints x = {1, 2, 3};
        const Floats y = {0.5F, 1.5F, 2.5F};
        Ints squares(3);
        Floats sums(3);
        par::transform(on, par::zip(x, y), par::zip(squares, par::discard, sums), [](auto row) {
            const auto [a, b] = row;
            return std::tuple(a * a, a, a + b);
        });
        CHECK(squares == Ints{1, 4, 9});
        CHECK(sums == Floats{1.5F, 3.5F, 5.5F});

        Ints others(3);
        par::transform(on, x, par::zip(squares, others), [](auto a) { return std::array{a + 1, a - 1}; });
        par::transform(on, squares, others, par::zip(squares, others),
                       [](auto a, auto b) { return std::pair(b, a); });
        CHECK(squares == Ints{0, 1, 2});
        CHECK(others == Ints{2, 3, 4});
    });
}

TEST_CASE_METHOD(Backends, "indices, constants, strides and permutations are operands") {
    each([](const par::context& on) {
        const Ints x = {5, -1, 7, 0, 2};
        const Ints order = {4, 0};
        Ints out(5, 9);
        CHECK(par::copy_if(on, par::indices(5), x, out, [](auto v) { return v > 0; }) == 3);
        CHECK(out == Ints{0, 2, 4, 9, 9});
        par::exclusive_scan(on, par::map(x, [](auto v) { return par::cast<int>(v > 0); }), out);
        CHECK(out == Ints{0, 1, 1, 2, 2});
        CHECK(par::reduce(on, par::strided(x, 2)) == 14);
        CHECK(par::reduce(on, par::permuted(x, order)) == 7);
        CHECK(par::reduce(on, par::constant(3, 4)) == 12);
        par::copy(on, par::constant(-3), par::permuted(out, order));
        CHECK(out == Ints{-3, 1, 1, 2, -3});
        const auto doubled = par::map<int>(x, par::expression("(x) => 2 * x"));
        CHECK(par::vector<int>(on, par::reversed(par::slice(doubled, 1, 2))).to_host() == Ints{14, -2});
        CHECK(par::vector<int>(on, par::strided(doubled, 3)).to_host() == Ints{10, 0});
    });
}

TEST_CASE_METHOD(Backends, "tuples are reduced and scanned by built-ins and by lambdas") {
    each([](const par::context& on) {
        const Floats x = {3, 1, 4, 1, 5};
        const auto twice = par::map(x, [](auto v) { return std::tuple(v, v); });
        CHECK(par::reduce(on, twice, std::tuple(par::minimum(), par::maximum())) == std::tuple(1.0F, 5.0F));
        CHECK(par::reduce(on, par::zip(x, par::constant(1))) == std::tuple(14.0F, 5));
        CHECK(par::reduce(on, twice, std::pair(0.5, 2.0)) == std::pair(14.5, 16.0));

        const auto last_least = [](auto a, auto b) {
            const auto takes = std::get<0>(b) <= std::get<0>(a);
            return std::tuple(par::where(takes, std::get<0>(b), std::get<0>(a)),
                              par::where(takes, std::get<1>(b), std::get<1>(a)));
        };
        CHECK(par::reduce(on, par::zip(x, par::indices()), last_least) == std::tuple(1.0F, int64_t{3}));
        Floats least(5);
        Ints places(5);
        par::inclusive_scan(on, par::zip(x, par::indices()), par::zip(least, places), last_least);
        CHECK(places == Ints{0, 1, 1, 3, 3});
        par::exclusive_scan(on, par::zip(x, places), par::zip(par::discard, places));
        CHECK(places == Ints{0, 0, 1, 2, 5});
        CHECK(par::transform_reduce(on, x, std::tuple(2.0F, 9.0F), std::tuple(par::minimum(), par::maximum()),
                                    [](auto v) { return std::tuple(v, v); }) == std::tuple(1.0F, 9.0F));

        const Ints a = {1, 1, 1, 2, 2};
        const Ints b = {0, 0, 1, 1, 1};
        Ints firsts(3);
        CHECK(par::reduce_by_key(on, par::zip(a, b), par::zip(x, par::constant(1)),
                                 par::zip(firsts, par::discard), par::zip(least, places)) == 3);
        CHECK(firsts == Ints{1, 1, 2});
        CHECK(Floats(least.begin(), least.begin() + 3) == Floats{4, 4, 6});
        CHECK(Ints(places.begin(), places.begin() + 3) == Ints{2, 1, 2});
    });
}

TEST_CASE("a concrete lambda takes and gives tuples on the host") {
    const par::context on = strict_context("cpp");
    const Ints x = {1, 2, 3};
    const std::vector<char> letters = {'a', 'b', 'c'};
    std::vector<char> shifted(3);
    std::vector<double> halves(3);
    par::transform(on, par::zip(x, letters), par::zip(shifted, halves), [](std::tuple<int, char> row) {
        return std::tuple(std::get<1>(row) + std::get<0>(row), std::get<0>(row) / 2.0);
    });
    CHECK(shifted == std::vector{'b', 'd', 'f'});
    CHECK(halves == std::vector{0.5, 1.0, 1.5});
    CHECK(par::reduce(on, par::map(x, [](int v) { return v * v; })) == 14);
    using Pair = std::tuple<int, double>;
    CHECK(par::reduce(on, par::zip(x, halves), Pair(0, 1), [](Pair a, Pair b) {
              return Pair(std::get<0>(a) + std::get<0>(b), std::get<1>(a) * std::get<1>(b));
          }) == Pair(6, 0.75));
}

TEST_CASE_METHOD(Backends, "a group-by takes tuples and a mask") {
    each([](const par::context& on) {
        const Floats price = {1, 2, 4, 8};
        const std::vector<uint8_t> group = {1, 0, 1, 200};
        const auto is_cheap = par::map(price, [](auto p) { return p < 5; });
        Floats sums(2);
        Ints counts(2);
        par::scatter_reduce_if(on, par::zip(price, par::constant(1)), group, is_cheap,
                               par::zip(sums, counts));
        CHECK(sums == Floats{2, 5});
        CHECK(counts == Ints{1, 2});
        CHECK_CONTAINS(failure_of([&] { par::scatter_reduce(on, price, group, sums); }),
                       "par::scatter_reduce: indices[3] is out of range");
        par::scatter_reduce(on, par::zip(price, Ints{0, 1, 2, 3}), Ints{0, 0, 1, 1}, par::zip(sums, counts),
                            std::tuple(par::minimum(), par::maximum()));
        CHECK(sums == Floats{1, 4});
        CHECK(counts == Ints{1, 3});
        par::scatter_if(on, price, group, is_cheap, sums);
        CHECK(sums == Floats{2, 4});
        par::weighted_histogram_even(on, price, price, 0, 8, sums);
        CHECK(sums == Floats{3, 12});
        par::weighted_histogram_edges(on, price, par::constant(2), Floats{0, 1.5F, 7}, counts);
        CHECK(counts == Ints{2, 4});
    });
}

TEST_CASE_METHOD(Backends, "selections work in place, and say how much room they need") {
    each([](const par::context& on) {
        const auto is_odd = [](auto v) { return v % 2 != 0; };
        Ints x = {1, 2, 2, 3, 4, 4};
        Ints two(2);
        CHECK(par::copy_if(on, x, two, is_odd) == 2);
        try {
            par::remove_if(on, x, two, is_odd);
            FAIL("four results fitted in two elements");
        } catch (const par::capacity_error& error) {
            CHECK(error.count() == 4);
            CHECK(std::string(error.what()) == "par::remove_if: out has 2 elements, too few for 4 results");
        }
        CHECK(par::partition(on, x, is_odd) == 2);
        CHECK(x == Ints{1, 3, 2, 2, 4, 4});
        Ints values = {0, 1, 2, 3, 4, 5};
        CHECK(par::unique_by_key(on, x, values) == 4);
        CHECK(values == Ints{0, 1, 2, 4, 4, 5});
        CHECK(par::remove_if(on, x, is_odd) == 4);
        CHECK(x == Ints{2, 4, 4, 4, 4, 4});
        CHECK(par::unique(on, x) == 2);
    });
}

TEST_CASE_METHOD(Backends, "each of the thin algorithms reaches its C call") {
    each([](const par::context& on) {
        const Ints a = {1, 2, 2, 5};
        const Ints b = {2, 3};
        Ints out(4);
        CHECK(par::find_if(on, a, [](auto v) { return v > 1; }) == 1);
        CHECK(par::any_of(on, a, par::indices(), [](auto v, auto i) { return v == i; }));
        CHECK(!par::all_of(on, a, [](auto v) { return v < 5; }));
        CHECK(par::is_sorted(on, a));
        CHECK(!par::is_sorted(on, a, std::greater<>()));
        par::adjacent_difference(on, a, out);
        CHECK(out == Ints{1, 1, 0, 3});
        par::adjacent_difference(on, a, out, [](auto own, auto before) { return 10 * own + before; });
        CHECK(out == Ints{1, 21, 22, 52});
        par::binary_search(on, b, a, out);
        CHECK(out == Ints{0, 1, 1, 0});
        const auto keys_of = [&](size_t count) {
            return Ints(out.begin(), out.begin() + static_cast<int>(count));
        };
        out.resize(5);
        CHECK(keys_of(par::set_union(on, a, b, out)) == Ints{1, 2, 2, 3, 5});
        CHECK(keys_of(par::set_intersection(on, a, b, out)) == Ints{2});
        CHECK(keys_of(par::set_difference(on, a, b, out)) == Ints{1, 2, 5});
        CHECK(keys_of(par::set_symmetric_difference(on, a, b, out)) == Ints{1, 2, 3, 5});

        const Ints keys = {4, 7, 6, 9, 8};
        const Ints offsets = {0, 3, 5};
        par::segmented_argsort(on, keys, offsets, out);
        CHECK(out == Ints{0, 2, 1, 4, 3});
        out.resize(2);
        par::segmented_top_k(on, keys, offsets, out, par::discard);
        CHECK(out == Ints{7, 9});
        par::segmented_argmin(on, keys, offsets, out);
        CHECK(out == Ints{0, 4});
        par::segmented_argmax(on, keys, offsets, out);
        CHECK(out == Ints{1, 3});
    });
}

TEST_CASE_METHOD(Backends, "half floats are computed as floats, and an expression may give bools") {
    each([](const par::context& on) {
        std::vector<par::float16> x = {2048.0F, 1.0F, 1.0F};
        std::vector<par::bfloat16> y(3);
        CHECK(par::reduce(on, x) == 2050.0F);
        par::transform(on, x, y, [](auto v) { return v + 3; });
        CHECK(Floats(y.begin(), y.end()) == Floats{2048, 4, 4});
        par::sort(on, x);
        par::inclusive_scan(on, x, x);
        CHECK(Floats(x.begin(), x.end()) == Floats{1, 2, 2050});
        std::array<bool, 3> flags{};
        par::transform(on, Ints{0, 256, 2}, flags, par::expression("(x) => x"));
        CHECK(std::bit_cast<std::array<uint8_t, 3>>(flags) == std::array<uint8_t, 3>{0, 1, 1});
    });
}

TEMPLATE_TEST_CASE("the host's half floats round as the library's do", "", par::float16, par::bfloat16) {
    // Each number is one of the type's, or half way to the next, or just beside that.
    Floats numbers;
    for (uint32_t bits = 0; bits < 0xffff; ++bits) {
        const float own = std::bit_cast<TestType>(static_cast<uint16_t>(bits));
        const float between = own + (std::bit_cast<TestType>(static_cast<uint16_t>(bits + 1)) - own) / 2;
        if (!std::isnan(between))
            numbers.insert(numbers.end(), {own, between, std::nextafter(between, 0.0F)});
    }
    std::vector<TestType> rounded(numbers.size());
    par::transform(strict_context("cpp"), numbers, rounded, [](auto v) { return v; });
    CHECK(std::ranges::equal(numbers, rounded,
                             [](float number, TestType half) { return TestType(number).bits == half.bits; }));
}

TEST_CASE("a bool that a view writes is 0 or 1") {
    using Bytes = std::array<uint8_t, 3>;
    const Ints x = {2, 256, 0};
    std::array<bool, 3> flags{};
    par::copy(par::map(x, [](auto v) { return v + 0; }), flags);
    CHECK(std::bit_cast<Bytes>(flags) == Bytes{1, 1, 0});
    par::inclusive_scan(par::zip(x, x), par::zip(par::discard, flags));
    CHECK(std::bit_cast<Bytes>(flags) == Bytes{1, 1, 1});
    par::adjacent_difference(par::zip(x, par::constant(2)), par::zip(par::discard, flags));
    CHECK(std::bit_cast<Bytes>(flags) == Bytes{1, 0, 0});
}

TEST_CASE("computed keys of another type are compared by value, or refused") {
    const auto same = [](auto v) { return v; };
    const std::vector<uint64_t> wide = {0, 3, 8};
    Ints out(3);
    par::lower_bound(wide, par::indices(), out);
    CHECK(out == Ints{0, 1, 1});
    CHECK_CONTAINS(failure_of([&] {
                       par::lower_bound(Ints{-5, 3}, par::map(wide, same), out);
                   }),
                   "sorted[0] is negative, but needles is u64");
    CHECK_CONTAINS(failure_of([&] { par::set_union(Ints{1}, par::constant(1.5, 1), out); }),
                   "the keys are compared as floats");
}
