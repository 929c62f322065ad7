// The C++ layer's lambdas and comparisons.
#include <execution>

#include "contests.h"
#include "inputs.h"
#include "par/par.hpp"

namespace bench {
namespace {

struct Body {
    float x, y, z, mass;
};

void randomize(std::vector<float>& numbers, std::mt19937_64& random) {
    numbers = small_numbers<float>(numbers.size(), random);
}

void randomize(std::vector<Body>& bodies, std::mt19937_64& random) {
    const auto number = [&] { return static_cast<float>(random() % 16); };
    std::ranges::generate(bodies, [&] { return Body{number(), number(), number(), number()}; });
}

// out[i] = function(a[i], b[i])
template <class T, class F>
Contest transform(size_t size, F function) {
    struct Data {
        std::vector<T> a, b;
        std::vector<float> out, expected;
    };
    const auto d = std::make_shared<Data>(
        Data{std::vector<T>(size), std::vector<T>(size), {}, std::vector<float>(size)});
    const auto make_input = [=](uint64_t seed) {
        std::mt19937_64 random(seed);
        randomize(d->a, random);
        randomize(d->b, random);
        std::ranges::transform(d->a, d->b, d->expected.begin(), function);
    };
    const auto loop = [=] {
        const T* const a = d->a.data();
        const T* const b = d->b.data();
        float* const out = d->out.data();
#pragma omp parallel for simd schedule(static) firstprivate(function)
        for (size_t i = 0; i < size; ++i) out[i] = function(a[i], b[i]);
    };
    return {.make_input = make_input,
            .reset = [=] { d->out.assign(size, NAN); },
            .is_right = [d] { return d->out == d->expected; },
            .libpar =
                [=](par_context* context) {
                    par::transform(context, d->a, d->b, d->out, function);
                    return PAR_OK;
                },
            .peers = {{"OpenMP loop", loop}}};
}

Contest concrete_axpy(size_t size) {
    return transform<float>(size, [a = 2.5F](float x, float y) { return a * x + y; });
}

Contest traced_axpy(size_t size) {
    return transform<float>(size, [a = 2.5F](auto x, auto y) { return a * x + y; });
}

Contest concrete_structs(size_t size) {
    return transform<Body>(size, [](const Body& p, const Body& q) {
        const float dx = p.x - q.x;
        const float dy = p.y - q.y;
        const float dz = p.z - q.z;
        return (dx * dx + dy * dy + dz * dz) * p.mass * q.mass;
    });
}

// Strings are much slower to make and to sort than numbers.
constexpr size_t kElementsPerString = 10;

// Random letters after a prefix that all share.
template <size_t kPrefix, size_t kLeastLetters, size_t kMostLetters>
Contest sort_strings(size_t size) {
    struct Data {
        std::vector<std::string> input, strings, expected;
    };
    const auto d = std::make_shared<Data>();
    const auto make_input = [=](uint64_t seed) {
        std::mt19937_64 random(seed);
        d->input.assign(size / kElementsPerString, std::string(kPrefix, '/'));
        for (std::string& text : d->input) {
            const size_t letters = kLeastLetters + random() % (kMostLetters - kLeastLetters + 1);
            std::generate_n(std::back_inserter(text), letters,
                            [&] { return static_cast<char>('a' + random() % 26); });
        }
        d->expected = d->input;
        std::ranges::sort(d->expected);
    };
    // A new vector, so that each run finds the strings' own memory laid out alike.
    const auto reset = [d] {
        d->strings = {};
        d->strings = d->input;
    };
    return {.make_input = make_input,
            .reset = reset,
            .is_right = [d] { return d->strings == d->expected; },
            .libpar =
                [d](par_context* context) {
                    par::sort(context, d->strings);
                    return PAR_OK;
                },
            .peers = {{"std::stable_sort(par)", [d] {
                           std::stable_sort(std::execution::par, d->strings.begin(), d->strings.end());
                       }}}};
}

}  // namespace

std::vector<Entry> lambda_contests() {
    return {{"C++ concrete a*x+y", concrete_axpy, 0.9},
            {"C++ concrete structs", concrete_structs, 0.9},
            {"C++ traced a*x+y", traced_axpy},
            {"C++ sort short strings (size/10)", sort_strings<0, 4, 15>, 1},
            {"C++ sort long strings (size/10)", sort_strings<0, 16, 60>, 1},
            {"C++ sort prefixed strings (size/10)", sort_strings<30, 4, 30>, 1}};
}

}  // namespace bench
