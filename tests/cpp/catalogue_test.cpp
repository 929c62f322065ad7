// Each wrapper reaches its C call with its arguments in order. The test device has no host callbacks, so in
// strict mode whatever runs there was a built-in or traced.
#include <algorithm>
#include <climits>

#include "cpp/support.h"
#include "support/log_lines.h"
#include "support/on_device.h"

using namespace tests;

namespace {

struct OnTestDevice {
    OnTestDevice() { fresh_control(); }

    par::vector<int> upload(const Ints& numbers) const { return {context, numbers}; }
    par::vector<int> zeros(size_t size) const { return {context, size}; }

    // The first elements of `out`.
    Ints result(size_t size) const {
        CHECK(par::last_backend() == "testdev");
        Ints numbers(size);
        par::copy(context, par::slice(out, 0, size), numbers);
        return numbers;
    }
    auto first(size_t size) { return par::slice(out, 0, size); }

    const par::context context = strict_context("testdev");
    const par::vector<int> keys = upload({1, 1, 2, 5, 5, 5});
    const par::vector<int> values = upload({3, 1, 4, 1, 5, 9});
    const par::vector<int> offsets = upload({0, 2, 2, 6});
    par::vector<int> out = zeros(6);
    par::vector<int> other = zeros(6);
};

}  // namespace

TEST_CASE("the standard function objects are the built-ins") {
    const par::context context = strict_context("cpp");
    const Ints numbers = {6, 3, 7};
    Ints out(3);
    const LogLines log(PAR_LOG_DEBUG);
    CHECK(par::reduce(context, numbers, 100, std::plus<int>()) == 116);
    // Only a built-in has an identity.
    CHECK(par::reduce(context, Ints(), std::plus<>()) == 0);
    CHECK(par::reduce(context, Ints(), std::multiplies<int>()) == 1);
    CHECK(par::reduce(context, Ints(), std::bit_and<>()) == -1);
    CHECK(par::reduce(context, Ints(), par::minimum()) == INT_MAX);
    CHECK(par::reduce(context, Ints(), par::maximum()) == INT_MIN);
    CHECK(par::reduce(context, numbers, std::bit_or<>()) == 7);
    CHECK(par::reduce(context, numbers, std::bit_xor<>()) == 2);
    par::transform(context, numbers, numbers, out, std::multiplies<>());
    CHECK(out == Ints{36, 9, 49});
    CHECK(
        std::ranges::none_of(log.lines, [](const std::string& line) { return line.starts_with("parsed"); }));

    std::vector<float> floats = {NAN, 1, 2};
    par::sort(context, floats, std::greater<float>());
    CHECK((floats[0] == 2 && std::isnan(floats[2])));
    par::sort(context, floats, std::ranges::less());
    CHECK((floats[0] == 1 && std::isnan(floats[2])));
}

TEST_CASE("a bool stays 0 or 1") {
    const std::array flags = {true, true, false};
    std::array<bool, 3> out{};
    CHECK(par::reduce(flags, 0) == 2);
    CHECK(!par::reduce(flags, std::logical_and<>()));
    CHECK(par::reduce(Ints{256}, false, std::logical_or<>()));
    const auto bytes = [&] {
        return Ints(reinterpret_cast<uint8_t*>(out.data()), reinterpret_cast<uint8_t*>(out.data() + 3));
    };
    par::inclusive_scan(flags, out);
    CHECK(bytes() == Ints{1, 1, 1});
    par::segmented_reduce(flags, Ints{0, 0, 2, 3}, out, par::minimum());
    CHECK(bytes() == Ints{1, 1, 0});
    // A lambda converts to a bool, but is no initial value.
    par::segmented_reduce(flags, Ints{0, 1, 2, 3}, out, [](bool a, bool b) { return a && b; });
    CHECK(bytes() == Ints{1, 1, 0});
    CHECK(par::minmax(par::slice(flags, 0, 0)) == std::pair(true, false));
    CHECK(par::copy_if(flags, flags, flags, out, std::logical_and<>()) == 2);
    CHECK(par::count_if(flags, flags, std::plus<>()) == 2);
}

TEST_CASE_METHOD(OnTestDevice, "the four families run on a device") {
    par::transform(context, keys, values, out, std::minus<int>());
    CHECK(result(6) == Ints{-2, 0, -2, 4, 0, -4});
    par::transform(context, keys, out, par::expression("(x, a, b) => a * x + b").bind(10, 2));
    CHECK(result(3) == Ints{12, 12, 22});
    CHECK(par::reduce(context, values, 0.5) == 23.5);
    CHECK(par::reduce(context, values, par::expression("(a, b) => b")) == 9);
    CHECK(par::transform_reduce(context, keys, values, 0L, std::plus<>(), std::multiplies<>()) == 87);
    CHECK(par::count_if(context, values, [](auto x) { return x & 5; }) == 6);
    par::inclusive_scan(context, values, out, par::maximum(), 4);
    CHECK(result(6) == Ints{4, 4, 4, 4, 5, 9});
    par::exclusive_scan(context, values, out);
    CHECK(result(6) == Ints{0, 3, 4, 8, 9, 14});
    par::exclusive_scan(context, values, out, 7, [](auto a, auto b) { return par::where(b != 1, b, a); });
    CHECK(result(6) == Ints{7, 3, 3, 4, 4, 5});

    par::argsort(context, values, out, std::greater<>());
    CHECK(result(6) == Ints{5, 4, 2, 0, 1, 3});
    other = values;
    par::sequence(context, out, 10, 2);
    par::sort_by_key(context, other, out);
    CHECK(result(6) == Ints{12, 16, 10, 14, 18, 20});
}

TEST_CASE_METHOD(OnTestDevice, "moves and selections run on a device") {
    par::gather(context, values, keys, out);
    CHECK(result(6) == Ints{1, 1, 4, 9, 9, 9});
    par::fill(context, out, 8);
    par::scatter(context, upload({9, 1}), upload({3, 3}), out);
    par::scatter_unique(context, upload({2}), upload({0}), out);
    CHECK(result(4) == Ints{2, 8, 8, 1});
    CHECK(result(par::copy_if(context, values, out, [](auto x) { return x > 3; })) == Ints{4, 5, 9});
    CHECK(result(par::copy_if(context, values, keys, par::indices(), out, std::equal_to<>())) ==
          Ints{1, 4, 9});
    CHECK(par::partition(context, values, out, [](auto x) { return x == 1; }) == 2);
    CHECK(result(6) == Ints{1, 1, 3, 4, 5, 9});
    CHECK(result(par::unique(context, keys, out)) == Ints{1, 2, 5});
}

TEST_CASE_METHOD(OnTestDevice, "work by key and by segment runs on a device") {
    CHECK(result(par::reduce_by_key(context, keys, values, other, out)) == Ints{4, 4, 15});
    CHECK(other.get(2) == 5);
    CHECK(result(par::run_length_encode(context, keys, par::discard, out)) == Ints{2, 1, 3});
    par::inclusive_scan_by_key(context, keys, values, out, std::multiplies<>());
    CHECK(result(6) == Ints{3, 3, 4, 1, 5, 45});
    par::exclusive_scan_by_key(context, keys, values, out, 10);
    CHECK(result(6) == Ints{10, 13, 10, 10, 11, 16});

    par::segmented_reduce(context, values, offsets, first(3));
    CHECK(result(3) == Ints{4, 0, 19});
    par::segmented_reduce(context, values, offsets, first(3), 2, par::maximum());
    CHECK(result(3) == Ints{3, 2, 9});
    par::segmented_inclusive_scan(context, values, offsets, out);
    CHECK(result(6) == Ints{3, 4, 4, 5, 10, 19});
    par::segmented_exclusive_scan(context, values, offsets, out);
    CHECK(result(6) == Ints{0, 3, 0, 4, 5, 10});
    other = values;
    par::sequence(context, out);
    par::segmented_sort_by_key(context, other, out, offsets);
    CHECK(result(6) == Ints{1, 0, 3, 2, 4, 5});
    par::segmented_sort(context, out, offsets, std::greater<>());
    CHECK(result(6) == Ints{1, 0, 5, 4, 3, 2});
}

TEST_CASE_METHOD(OnTestDevice, "searches, merges and summaries run on a device") {
    par::lower_bound(context, keys, values, out);
    CHECK(result(6) == Ints{3, 0, 3, 0, 3, 6});
    par::upper_bound(context, par::reversed(keys), values, out, std::greater<>());
    CHECK(result(6) == Ints{3, 6, 3, 6, 3, 0});
    par::merge(context, upload({1, 4}), upload({2}), first(3));
    CHECK(result(3) == Ints{1, 2, 4});
    par::merge_by_key(context, upload({1, 4}), upload({10, 40}), upload({2}), upload({20}), zeros(3),
                      first(3));
    CHECK(result(3) == Ints{10, 20, 40});
    par::top_k(context, values, first(2), par::discard);
    CHECK(result(2) == Ints{9, 5});
    par::top_k(context, values, par::discard, first(2), std::less<>());
    CHECK(result(2) == Ints{1, 3});

    CHECK(par::argmin(context, values) == 1);
    CHECK(par::argmax(context, keys) == 3);
    CHECK(par::minmax(context, values) == std::pair(1, 9));
    par::histogram_even(context, values, 0, 10, first(2));
    CHECK(result(2) == Ints{4, 2});
    par::histogram_edges(context, values, offsets, first(3));
    CHECK(result(3) == Ints{2, 0, 3});
}
