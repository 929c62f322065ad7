// A traced lambda gives what the same lambda gives on plain numbers.
#include <algorithm>
#include <span>
#include <thread>

#include "cpp/support.h"
#include "support/log_lines.h"

using namespace tests;

namespace {

template <class T>
std::vector<T> samples() {
    using Limits = std::numeric_limits<T>;
    if constexpr (std::is_floating_point_v<T>) {
        return {
            0, -T{0}, 1, -2.5, T(0.1), 100.5, Limits::denorm_min(), Limits::infinity(), Limits::quiet_NaN()};
    } else if constexpr (std::is_signed_v<T> && sizeof(T) >= sizeof(int)) {
        return {0, 1, -1, 7, -100, 30'000};  // so that nothing overflows
    } else {
        return {T(0), T(1), T(7), T(-100), Limits::min(), T(Limits::max() >> (sizeof(T) == 2 ? 1 : 0))};
    }
}

// The bytes of each number, but one pattern for all NaNs.
template <class T>
std::string bytes_of(const T* numbers, size_t size) {
    std::string bytes;
    for (const T number : std::span(numbers, size))
        bytes += number != number ? std::string(sizeof(T), 'n')  // NOLINT(misc-redundant-expression)
                                  : std::string(reinterpret_cast<const char*>(&number), sizeof(T));
    return bytes;
}

// For every pair of samples.
template <class A, class B, class F>
bool agrees(F function, [[maybe_unused]] double relative_error = 0) {
    using Result = decltype(function(A(), B()));
    static_assert(
        std::is_same_v<decltype(function(par::traced<A>(), par::traced<B>())), par::traced<Result>>);
    constexpr size_t kMost = 81;
    std::array<A, kMost> a{};
    std::array<B, kMost> b{};
    std::array<Result, kMost> expected{};
    std::array<Result, kMost> found{};
    size_t pair = 0;
    for (const A x : samples<A>()) {
        for (const B y : samples<B>()) {
            a[pair] = x;
            b[pair++] = y;
        }
    }
    std::ranges::transform(a, b, expected.begin(), function);
    par::transform(par::seq, a, b, found, function);
    if constexpr (std::is_floating_point_v<Result>) {
        for (size_t j = 0; j < pair; ++j) {
            if (std::abs(found[j] - expected[j]) < relative_error * std::abs(expected[j]))
                found[j] = expected[j];
        }
    }
    return bytes_of(found.data(), kMost) == bytes_of(expected.data(), kMost);
}

template <class F>
bool agrees_on_integers(F function) {
    return agrees<int8_t, uint16_t>(function) && agrees<int, unsigned>(function) &&
           agrees<uint32_t, long long>(function);
}

template <class F>
bool agrees_on_numbers(F function) {
    return agrees_on_integers(function) && agrees<float, long>(function) && agrees<float, double>(function);
}

size_t parses_in(const std::function<void()>& work) {
    const LogLines log(PAR_LOG_DEBUG);
    work();
    return std::ranges::count_if(log.lines,
                                 [](const std::string& line) { return line.starts_with("parsed "); });
}

enum Unscoped : uint8_t { kSeven = 7 };

}  // namespace

// Mixed signs are compared on purpose.
#pragma GCC diagnostic ignored "-Wsign-compare"

TEST_CASE("operators convert and promote as in C++") {
    CHECK(agrees_on_numbers([](auto x, auto y) { return (x + y) * 3 - -x / 2 + +y; }));
    CHECK(agrees_on_numbers([](auto x, auto y) {
        return (x < y) + 2 * (x <= y) + 4 * (x > y) + 8 * (x >= y) + 16 * (x == y) + 32 * (x != y) + 64 * !x +
               128 * (x && y) + 256 * (x || y);
    }));
    CHECK(agrees_on_integers([](auto x, auto y) { return ((x & y) | (~x ^ kSeven)) % 5 + (x >> (y & 7)); }));
    CHECK(agrees<uint8_t, uint64_t>([](auto x, auto y) { return x << (y % 20); }));
    CHECK(agrees<bool, char>([](auto x, auto y) { return x + x - y; }));
    CHECK(agrees<float, float>([](auto x, auto y) { return x * 0.1 + y / 3.0F; }));
}

TEST_CASE("a traced variable is assigned as a plain one is") {
    CHECK(agrees<uint8_t, int>([](auto x, auto y) {
        x += y;
        x <<= 1;
        const auto before = x++;
        x ^= before * 3;
        return x;
    }));
    CHECK(agrees<float, double>([](auto x, auto y) {
        decltype(x) sum = 0;
        for (const double coefficient : {0.3, -1.7, 2.9}) sum = sum * x + coefficient;
        sum /= y;
        return --sum;
    }));
    CHECK(agrees<bool, int>([](auto x, auto y) { return x += y; }));
    CHECK(agrees<int, short>(
        [](auto x, auto y) { return par::min(x, std::numeric_limits<decltype(y)>::max()); }));
}

TEST_CASE("functions mean what the standard library's do") {
    CHECK(agrees_on_numbers([](auto x, auto y) { return par::where(x, y, x - 1); }));
    CHECK(agrees<int8_t, int8_t>([](auto x, auto y) { return par::where(x < y, x, y); }));
    CHECK(agrees<float, float>([](auto x, auto y) {
        using std::min;
        return min(x, y);
    }));
    CHECK(agrees<double, double>([](auto x, auto y) {
        using std::clamp;
        using std::max;
        return clamp(x, decltype(x)(-1), max(decltype(x)(2), y));
    }));
    CHECK(agrees<float, double>(par::minimum()));
    CHECK(agrees<float, float>(par::maximum()));
    CHECK(agrees<int8_t, float>([](auto x, auto y) { return par::abs(x) + par::abs(y) + par::fabs(x); }));
    CHECK(agrees<int, float>([](auto x, auto y) { return par::sqrt(x) + par::sqrt(y) + par::isnan(y); }));
    CHECK(agrees<float, float>([](auto x, auto y) {
        return par::fma(par::floor(x), par::ceil(y), par::round(x) + 7 * par::trunc(y));
    }));
    CHECK(agrees<float, int>(
        [](auto x, auto y) { return par::copysign(par::rint(x), y) + par::fmod(x, y) + par::isinf(x); }));
    // On plain numbers these are the C library's.
    constexpr double kLastBits = 1e-6;
    CHECK(agrees<float, int>(
        [](auto x, auto y) { return par::pow(x, y) * par::atan2(x, y) * par::hypot(x, y); }, kLastBits));
    CHECK(agrees<double, float>(
        [](auto x, auto y) {
            return par::exp(x) * par::log(y) * par::log2(x) * par::sin(y) * par::cos(x) * par::tan(y) *
                   par::tanh(x);
        },
        kLastBits));
    CHECK(agrees<double, float>(
        [](auto x, auto y) {
            return par::exp2(x) * par::expm1(x) * par::log10(y) * par::log1p(x) * par::asin(x) *
                   par::acos(x) * par::atan(y) * par::erf(x);
        },
        kLastBits));
    CHECK(agrees_on_integers([](auto x, auto y) {
        return par::popcount(par::where(y, x, x)) * 100 + par::countl_zero(x) - par::countl_zero(y) * 10'000;
    }));
    CHECK(agrees<int, float>([](auto x, auto y) { return par::cast<uint8_t>(x) + par::cast<bool>(y); }));
    CHECK(agrees<uint64_t, int>(
        [](auto x, auto y) { return par::cast<float>(x) / par::cast<decltype(x)>(y); }));
}

TEST_CASE("a result is converted to the output's type, and may be a constant") {
    const std::vector<float> in = {0, 0.5F, 256};
    std::array<bool, 3> flags{};
    par::transform(in, flags, [](auto x) { return x; });
    CHECK(flags == std::array{false, true, true});
    Ints out(3);
    par::transform(in, out, [](auto /*x*/) { return 2.5; });
    CHECK(out == Ints{2, 2, 2});
    par::transform(out, [] { return 4; });
    CHECK(out == Ints{4, 4, 4});
}

TEST_CASE("indices, indexed reads and grids are the same traced and concrete") {
    const par::context context = threaded_context();
    const Ints in = random_ints(size_t{61} * 53 * 47, 100);
    Ints traced(in.size());
    Ints concrete(in.size());
    const auto difference = [](auto i, auto x, auto /*unused*/) {
        return x[i + 1] - x[i - 2] + i % x.size();
    };
    using Table = const par::table<int>&;
    par::transform(context, par::indices(), par::indexed(in), par::indexed(Ints{1}), traced, difference);
    par::transform(context, par::indices(), par::indexed(in), par::indexed(Ints{1}), concrete,
                   [&](int64_t i, Table x, Table unused) { return difference(i, x, unused); });
    CHECK(traced == concrete);
    CHECK((traced[0] == in[1] && traced[5] == in[6] - in[3] + 5));

    const auto stencil = [](auto i, auto j, auto k, auto u, auto own) {
        return u(i - 1, j, k) + 2 * u(i, j + 1, k) + 3 * u(i, j, k - 1) + own * 1000;
    };
    for (const par::layout order : {par::layout::right, par::layout::left}) {
        const par::grid box(order, 61, 53, 47);
        par::transform(context, box, par::indexed(in), in, traced, stencil);
        par::transform(
            context, box, par::indexed(in), in, concrete,
            [&](int64_t i, int64_t j, int64_t k, Table u, int own) { return stencil(i, j, k, u, own); });
        CHECK(traced == concrete);
        CHECK(traced[0] == 2 * in[order == par::layout::left ? 61 : 47] + in[0] * 1000);
    }
    Ints six(6);
    par::transform(par::grid(2, 3), six, [](auto row, auto column) { return row * 10 + column; });
    CHECK(six == Ints{0, 1, 2, 10, 11, 12});
    CHECK_CONTAINS(failure_of([&] { par::transform(par::grid(2, 2), six, std::plus<>()); }),
                   "not the grid's number");
    CHECK_CONTAINS(failure_of([&] { par::transform(par::indices(5), six, std::negate<>()); }),
                   "has 5 elements");
    CHECK_CONTAINS(failure_of([&] { par::count_if(par::indices(), std::negate<>()); }),
                   "give par::indices a size");
}

TEST_CASE("a generic lambda is called once after its first use, and parsed only then") {
    const Ints in = random_ints(kLarge, 100);
    Ints out(kLarge);
    size_t calls = 0;
    const auto scale_by = [&](int factor) {
        par::transform(in, out, [&, factor](auto x) {
            ++calls;
            return x * factor - x % 3 + 17;
        });
        CHECK(out.back() == in.back() * factor - in.back() % 3 + 17);
    };
    CHECK(parses_in([&] { scale_by(3); }) == 1);
    CHECK(std::exchange(calls, 0) == 32);
    CHECK(parses_in([&] { scale_by(3); }) == 0);
    CHECK(parses_in([&] { scale_by(-5); }) == 0);
    CHECK(calls == 2);
}

TEST_CASE("a captured value may change a lambda's shape") {
    const auto power_of_two = [](int exponent) {
        return par::transform_reduce(Ints{1}, uint64_t{0}, std::plus<>(), [exponent](auto one) {
            auto value = par::cast<uint64_t>(one);
            // Written out as a tree, this would have 2^60 leaves.
            for (int step = 0; step < exponent; ++step) value = value + value;
            return value;
        });
    };
    CHECK(power_of_two(60) == uint64_t{1} << 60);
    CHECK(power_of_two(3) == 8);
    CHECK(power_of_two(2000) == 0);
    CHECK_CONTAINS(failure_of([&] { power_of_two(100'000); }), "PAR_ERROR_EXPRESSION");
}

TEST_CASE("the texts that are remembered are bounded") {
    const auto parse = [](int number) { par::expression("(x) => x - " + std::to_string(number)); };
    CHECK(parses_in([&] {
              for (int number = 0; number < 2000; ++number) parse(number);
          }) == 2000);
    CHECK(parses_in([&] { parse(1999); }) == 0);
    CHECK(parses_in([&] { parse(0); }) == 1);
}

TEST_CASE("traces nest, run in many threads, and refuse each other's values") {
    std::atomic<int> right = 0;
    {
        std::vector<std::jthread> threads;
        threads.reserve(4);
        for (int own = 0; own < 4; ++own) {
            threads.emplace_back([&right, own] {
                for (int round = 0; round < 200; ++round) {
                    right += par::transform_reduce(Ints{1, 2}, 0, std::plus<>(), [own](auto x) {
                                 return x * par::reduce(Ints{own, 1}, [](auto a, auto b) { return a + b; });
                             }) == 3 * (own + 1);
                }
            });
        }
    }
    CHECK(right == 800);

    Ints numbers(1);
    std::optional<par::traced<int>> kept;
    par::transform(numbers, numbers, [&](auto x) { return kept.emplace(x); });
    CHECK_CONTAINS(failure_of([&] { par::transform(numbers, numbers, [&](auto x) { return x + *kept; }); }),
                   "outside the lambda");
    CHECK_CONTAINS(failure_of([&] { -*kept; }), "outside the lambda");
    CHECK(code_thrown_by([&] {
              par::transform(numbers, numbers, [](auto x) {
                  throw Thrown{3};
                  return x;
              });
          }) == 3);
}

TEST_CASE("a lambda that gives something new each time is refused, each time") {
    Ints numbers{1, 2, 3};
    std::mt19937 random(1);
    std::uniform_int_distribution<int> dice(1, 6);
    int calls = 0;
    for (int round = 0; round < 2; ++round) {
        const std::string refusal = "PAR_ERROR_EXPRESSION: a generic lambda runs once for all elements";
        CHECK_CONTAINS(
            failure_of([&] { par::transform(numbers, numbers, [&](auto e) { return e + dice(random); }); }),
            refusal);
        CHECK_CONTAINS(failure_of([&] {
                           par::transform(numbers, numbers,
                                          [&](auto e) { return ++calls % 2 == 0 ? -e : +e; });
                       }),
                       refusal);
    }
    CHECK(numbers == Ints{1, 2, 3});
}

TEST_CASE("an operator that is clearly not associative is refused, unless it is vouched for") {
    const Ints numbers{1, 2};
    const auto lambda = [](auto a, auto b) { return a + b * b; };
    const par::expression text("(a, b) => a + b * b");
    CHECK_CONTAINS(failure_of([&] { par::reduce(numbers, lambda); }), "use transform_reduce");
    CHECK_CONTAINS(failure_of([&] { par::reduce(numbers, text); }), "use transform_reduce");
    CHECK(par::reduce(numbers, par::assume_associative(lambda)) == 5);
    CHECK(par::reduce(numbers, par::assume_associative(text)) == 5);
    CHECK(par::reduce(numbers, par::assume_associative([](int a, int b) { return a + b; })) == 3);
}

TEST_CASE("narrow integers are summed in 64 bits, unless an initial value says otherwise") {
    const std::vector<uint8_t> bytes(1000, 200);
    CHECK(par::reduce(bytes) == 200'000);
    CHECK(par::reduce(bytes, std::plus<>()) == 200'000);
    CHECK(par::reduce(std::vector<int16_t>(3, -300), std::multiplies<>()) == -27'000'000);
    CHECK(par::reduce(bytes, [](auto a, auto b) { return a + b; }) == 200'000);
    CHECK(par::reduce(bytes, par::expression("(a, b) => a + b")) == 200'000);
    // NOLINTBEGIN(modernize-use-transparent-functors): their types are what is tested
    CHECK(par::reduce(bytes, std::plus<int>()) == 200'000);
    CHECK(par::reduce(bytes, std::plus<uint8_t>()) == 64);
    // NOLINTEND(modernize-use-transparent-functors)
    CHECK(par::reduce(bytes, [](int a, int b) { return a + b; }) == 200'000);
    CHECK(par::reduce(bytes, uint8_t{0}) == 64);
    static_assert(std::is_same_v<decltype(par::reduce(bytes, par::maximum())), uint8_t>);
}

TEST_CASE("a typed std::plus is the built-in unless its type would lose something") {
    // NOLINTBEGIN(modernize-use-transparent-functors): their types are what is tested
    const std::vector<float> cancelling{1e8F, 1, -1e8F, 1};
    CHECK(par::reduce(cancelling, std::plus<double>()) == 0);
    std::vector<int> sums(10);
    par::inclusive_scan(std::vector<float>(10, 0.5F), sums, std::plus<float>());
    CHECK(sums.back() == 5);
    CHECK(par::reduce(std::vector<double>{0.5, 0.5}, std::plus<int>()) == 0);
    // NOLINTEND(modernize-use-transparent-functors)
}
