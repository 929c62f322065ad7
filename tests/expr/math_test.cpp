// The mathematical functions, against the C library's in a wider type. The cases that are tagged [.] take
// minutes, so tools/test-slow runs them.
#include <bit>
#include <cstdio>
#include <limits>
#include <mutex>
#include <numbers>
#include <numeric>
#include <span>

#include "conformance/patterns.h"
#include "support/catch.h"
#include "support/contexts.h"
#include "support/math_functions.h"

using namespace conformance;
using tests::kMathFunctions;
using tests::MathFunction;
using tests::view;

namespace {

template <class T>
using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;

template <class T>
std::vector<T> results_of(const std::string& call, const std::vector<T>& x, const std::vector<T>& y,
                          par_context* context = nullptr) {
    std::vector<T> out(x.size());
    const std::array in{view(x), view(y)};
    if (par_transform(context, in.data(), in.size(), view(out), parse("(x, y) => " + call).get()) != PAR_OK)
        throw std::runtime_error(par_last_error());
    return out;
}

// An infinity counts as the power of two that follows the largest float. A wrong sign is an infinite error.
template <class T, class Wide>
double ulps_between(T actual, Wide exact) {
    using Limits = std::numeric_limits<T>;
    constexpr double kWrong = std::numeric_limits<double>::infinity();
    if (std::isnan(actual) || std::isnan(exact)) return std::isnan(actual) == std::isnan(exact) ? 0 : kWrong;
    if (std::signbit(actual) != std::signbit(exact)) return kWrong;
    if (actual == exact) return 0;
    if (exact == 0 && actual > Limits::denorm_min()) return kWrong;
    const Wide past_largest = std::ldexp(Wide{1}, Limits::max_exponent);
    const Wide wanted = std::min(std::fabs(exact), past_largest);
    const int exponent = std::clamp(std::ilogb(wanted), Limits::min_exponent - 1, Limits::max_exponent - 1);
    const Wide error = std::fabs(std::min<Wide>(std::fabs(actual), past_largest) - wanted);
    return static_cast<double>(std::ldexp(error, Limits::digits - 1 - exponent));
}

struct Worst {
    double ulps = 0;
    double x = 0;
    double y = 0;
};

template <class T>
Worst worst_of(const MathFunction& function, const std::vector<T>& x, const std::vector<T>& y,
               par_context* context = nullptr, Worst worst = {}) {
    const std::vector<T> results = results_of(function.call("x", "y"), x, y, context);
    for (size_t j = 0; j < x.size(); ++j) {
        const auto note = [&](auto exact) {
            // An ULP is more than this share of a number, which settles most results cheaply.
            const auto least_ulp = std::fabs(exact) * (std::numeric_limits<T>::epsilon() / 2);
            if (std::fabs(results[j] - exact) < worst.ulps * least_ulp) return;
            if (results[j] == exact && exact != 0) return;
            if (const double ulps = ulps_between(results[j], exact); ulps > worst.ulps)
                worst = {ulps, x[j], y[j]};
        };
        sizeof(T) == 4 ? note(function.for_f32(x[j], y[j])) : note(function.for_f64(x[j], y[j]));
    }
    return worst;
}

// These are the limits of the formats, and the points at which a method changes, each with its neighbours.
template <class T>
std::vector<T> hard_cases() {
    using Limits = std::numeric_limits<T>;
    constexpr T kPi = std::numbers::pi_v<T>;
    std::vector<T> points{0,
                          Limits::denorm_min(),
                          Limits::min(),
                          Limits::max(),
                          Limits::infinity(),
                          Limits::quiet_NaN(),
                          Limits::epsilon(),
                          1 / Limits::epsilon(),
                          2 / Limits::epsilon(),
                          0.25,
                          0.5,
                          1,
                          1.5,
                          2,
                          2.5,
                          3,
                          4,
                          6,
                          10,
                          20,
                          0x1p17,
                          0x1p40,
                          kPi / 4,
                          kPi / 2,
                          kPi,
                          std::numbers::sqrt2_v<T>,
                          std::numbers::sqrt2_v<T> / 2,
                          std::numbers::ln2_v<T> / 2,
                          std::log(Limits::max()),
                          std::log(Limits::min()),
                          std::log(Limits::denorm_min()),
                          Limits::max_exponent,
                          Limits::digits - Limits::min_exponent,
                          std::sqrt(Limits::max()),
                          std::sqrt(Limits::min())};
    // Of all floats, these come nearest to a multiple of pi / 2.
    points.push_back(
        static_cast<T>(sizeof(T) == 4 ? std::ldexp(16367173.0, 72) : std::ldexp(6381956970095103.0, 797)));
    std::vector<T> cases;
    for (const T point : points) {
        for (const T near : {point, std::nextafter(point, T{0}), std::nextafter(point, Limits::infinity())})
            cases.insert(cases.end(), {near, -near});
    }
    return cases;
}

template <class T>
T random_argument(Random& random) {
    const double sign = random.one_in(2) ? 1 : -1;
    const auto scale = [&](int lowest, int highest) {
        return std::ldexp(1.0, lowest + static_cast<int>(random.below(highest - lowest + 1)));
    };
    switch (random.below(5)) {
        case 0: return std::bit_cast<T>(static_cast<Bits<T>>(random.next()));
        case 1: return static_cast<T>(sign * random.unit() * scale(-2, 11));
        case 2: return static_cast<T>(sign * (1 + (random.unit() - 0.5) * scale(-50, 0)));
        case 3:
            return static_cast<T>(std::floor(random.unit() * scale(1, 60)) *
                                  (std::numbers::pi_v<long double> / 2));
        default: return static_cast<T>(sign * random.unit() * scale(-60, 60));
    }
}

template <class T>
void check_bounds(size_t samples) {
    Random random(23);
    const std::vector<T> hard = hard_cases<T>();
    for (const MathFunction& function : kMathFunctions) {
        std::vector<T> x;
        std::vector<T> y;
        for (const T first : hard) {
            const std::span seconds = std::span(hard).first(function.arguments == 2 ? hard.size() : 1);
            x.insert(x.end(), seconds.size(), first);
            y.insert(y.end(), seconds.begin(), seconds.end());
        }
        for (size_t j = 0; j < samples; ++j) {
            x.push_back(random_argument<T>(random));
            // Half of the powers are anywhere in the range of the format, where the logarithm's error counts
            // most.
            const double exponent = (2 * random.unit() - 1) * std::log(std::numeric_limits<T>::max());
            y.push_back(j % 2 == 0 ? random_argument<T>(random)
                                   : static_cast<T>(exponent / std::log(std::fabs(x.back()))));
        }
        const Worst worst = worst_of(function, x, y);
        CAPTURE(function.name, sizeof(T), worst.x, worst.y);
        CHECK(worst.ulps <= function.most_ulps);
    }
}

template <class T>
void check_exact_results() {
    std::vector<T> bases;
    std::vector<T> exponents;
    std::vector<T> powers;
    for (int base = 2; base < 200; ++base) {
        for (uint64_t exponent = 0, power = 1; power >> std::numeric_limits<T>::digits == 0;
             ++exponent, power *= base) {
            bases.push_back(static_cast<T>(base));
            exponents.push_back(static_cast<T>(exponent));
            powers.push_back(static_cast<T>(power));
        }
    }
    CHECK(results_of("pow(x, y)", bases, exponents) == powers);
    CHECK(results_of("pow(x * x, 0.5f)", bases, bases) == bases);

    std::vector<T> integers(250);
    std::iota(integers.begin(), integers.end(), T{-140});
    CHECK(results_of("log2(exp2(x))", integers, integers) == integers);
    const std::vector<T> digits{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10};
    CHECK(results_of("log10(pow(10.0f, x))", digits, digits) == digits);
    CHECK(results_of("hypot(3 * x, 4 * x) / 5", digits, digits) == digits);
    CHECK(results_of<T>("exp(x) + cos(x) + log(y) + acos(y)", {0}, {1}) == std::vector<T>{2});
}

}  // namespace

TEST_CASE("each function keeps its bound, on hard cases and random arguments") {
    check_bounds<float>(60'000);
    check_bounds<double>(60'000);
}

TEST_CASE("a result that the format holds is exact where users count on that") {
    check_exact_results<float>();
    check_exact_results<double>();
}

TEST_CASE("rint, copysign and isinf are exact") {
    const std::vector<double> x{0.5, 1.5, 2.5, -0.5, -3.5, 0x1p52 + 1, 0x1p51 + 0.5, -HUGE_VAL};
    const std::vector<double> y{-0.0, 0.0, -1, 1, 2, -HUGE_VAL, 1, 1};
    CHECK(results_of("rint(x)", x, y) ==
          std::vector{0.0, 2.0, 2.0, 0.0, -4.0, 0x1p52 + 1, 0x1p51, -HUGE_VAL});
    CHECK(results_of("1 / rint(x)", x, y)[3] == -HUGE_VAL);
    CHECK(results_of("copysign(2, y)", x, y) == std::vector<double>{-2, 2, -2, 2, 2, -2, 2, 2});
    CHECK(results_of("isinf(x) + 2 * isinf(y) + isinf(i)", x, y) ==
          std::vector<double>{0, 0, 0, 0, 0, 2, 0, 1});
}

TEST_CASE("too many functions are refused") {
    const auto status_of = [](int calls) {
        std::string text = "(x) => ";
        for (int call = 0; call < calls; ++call) text += "x = exp(x); ";
        const std::vector<float> x(1);
        const par_array array = view(x);
        return par_transform(nullptr, &array, 1, array, parse(text + 'x').get());
    };
    CHECK(status_of(2048) == PAR_OK);
    CHECK(status_of(2049) == PAR_ERROR_EXPRESSION);
    CHECK_CONTAINS(std::string(par_last_error()), "at most 2048 times");
}

TEST_CASE("many samples", "[.]") {
    check_bounds<float>(20'000'000);
    check_bounds<double>(20'000'000);
}

TEST_CASE("every f32", "[.]") {
    constexpr size_t kBatch = size_t{1} << 16;
    struct Search {
        const MathFunction& function;
        Subject serial{{"cpp"}};
        std::mutex mutex{};
        Worst worst{};
    };
    const par_range_fn search_batches = [](void* user, size_t first, size_t count) {
        Search& search = *static_cast<Search*>(user);
        std::vector<float> x(kBatch);
        Worst worst;
        for (size_t batch = first; batch < first + count; ++batch) {
            for (size_t j = 0; j < kBatch; ++j)
                x[j] = std::bit_cast<float>(static_cast<uint32_t>(batch * kBatch + j));
            worst = worst_of(search.function, x, x, search.serial.get(), worst);
        }
        const std::scoped_lock lock(search.mutex);
        if (worst.ulps > search.worst.ulps) search.worst = worst;
        return 0;
    };
    for (const MathFunction& function : kMathFunctions) {
        if (function.arguments != 1) continue;
        Search search{function};
        REQUIRE_OK(par_parallel_for(nullptr, (size_t{1} << 32) / kBatch, 1, search_batches, &search));
        std::printf("%s: %.3f ULP at %a\n", function.name, search.worst.ulps, search.worst.x);
        std::fflush(stdout);
        CHECK(search.worst.ulps <= function.most_ulps);
    }
}
