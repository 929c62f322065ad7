// par::forall against the same loop in OpenMP.
#include <cmath>

#include "contests.h"
#include "inputs.h"
#include "par/par.hpp"

namespace bench {
namespace {

template <class Call>
auto as_contender(const Call& call) {
    return [=](par_context* context) {
        call(context);
        return PAR_OK;
    };
}

// `size` counts the entries, whose values are exact in any order. columns_of(row, random, add) lists a row's.
template <class Columns>
Contest sparse_product(size_t size, size_t mean_length, const Columns& columns_of) {
    struct Data {
        std::vector<int32_t> starts, columns;
        std::vector<double> values, x, y, expected;
    };
    const auto d = std::make_shared<Data>();
    const size_t rows = size / mean_length + 1;
    const auto loop = [=] {
        const int32_t* const s = d->starts.data();
        const int32_t* const c = d->columns.data();
        const double* const a = d->values.data();
        const double* const x = d->x.data();
        double* const y = d->y.data();
#pragma omp parallel for schedule(static)
        for (size_t row = 0; row < rows; ++row) {
            double sum = 0;
            for (int32_t k = s[row]; k < s[row + 1]; ++k) sum += a[k] * x[c[k]];
            y[row] = sum;
        }
    };
    const auto make_input = [=](uint64_t seed) {
        std::mt19937_64 random(seed);
        *d = {.starts = {0}, .x = small_numbers<double>(rows, random), .y = std::vector<double>(rows)};
        for (size_t row = 0; row < rows; ++row) {
            columns_of(row, random,
                       [&](size_t column) { d->columns.push_back(static_cast<int32_t>(column % rows)); });
            d->starts.push_back(static_cast<int32_t>(d->columns.size()));
        }
        d->values = small_numbers<double>(d->columns.size(), random);
        loop();
        d->expected = d->y;
    };
    return {.make_input = make_input,
            .reset = [=] { d->y.assign(rows, NAN); },
            .is_right = [d] { return d->y == d->expected; },
            .libpar = as_contender([=](par_context* context) {
                par::forall(
                    context, par::indices(rows),
                    [s = par::indexed(d->starts), c = par::indexed(d->columns), a = par::indexed(d->values),
                     x = par::indexed(d->x), y = par::writable(d->y)](auto row) {
                        y[row] = par::loop(s[row], s[row + 1], 0.0,
                                           [&](auto sum, auto k) { return sum + a[k] * x[c[k]]; });
                    });
            }),
            .peers = {{"OpenMP loop", loop}}};
}

// These are the matrices of stencils on a cube, with 7 points and with 27.
Contest stencil_product(size_t size, bool has_corners) {
    const size_t points = has_corners ? 27 : 7;
    const auto side = static_cast<size_t>(std::cbrt(size / points)) + 1;
    return sparse_product(size, points, [=](size_t row, std::mt19937_64& /*random*/, const auto& add) {
        for (size_t point = 0; point < 27; ++point) {
            const std::array steps{point % 3, point / 3 % 3, point / 9};
            if (has_corners || std::ranges::count(steps, 1) >= 2)
                add(row + steps[0] + side * (steps[1] + side * steps[2]));
        }
    });
}

Contest random_product(size_t size) {
    constexpr size_t kMeanLength = 16;
    return sparse_product(size, kMeanLength, [](size_t /*row*/, std::mt19937_64& random, const auto& add) {
        for (size_t left = random() % (2 * kMeanLength + 1); left-- > 0;) add(random());
    });
}

// A row has at least n entries with the probability 2 / n, as a web graph's does.
Contest power_law_product(size_t size) {
    constexpr size_t kLongest = 4096;
    return sparse_product(size, 16, [](size_t /*row*/, std::mt19937_64& random, const auto& add) {
        for (size_t left = 2 * kLongest / (2 + random() % kLongest); left-- > 0;) add(random());
    });
}

Contest histogram(size_t size, uint32_t bins) {
    struct Data {
        std::vector<uint32_t> keys, counts, expected;
    };
    const auto d = std::make_shared<Data>();
    const auto make_input = [=](uint64_t seed) {
        *d = {std::vector<uint32_t>(size), {}, std::vector<uint32_t>(bins)};
        fill_uniformly(d->keys, seed);
        for (uint32_t& key : d->keys) ++d->expected[key %= bins];
    };
    const auto loop = [=] {
        const uint32_t* const keys = d->keys.data();
        uint32_t* const counts = d->counts.data();
#pragma omp parallel for schedule(static)
        for (size_t i = 0; i < size; ++i) {
#pragma omp atomic
            ++counts[keys[i]];
        }
    };
    return {.make_input = make_input,
            .reset = [=] { d->counts.assign(bins, 0); },
            .is_right = [d] { return d->counts == d->expected; },
            .libpar = as_contender([=](par_context* context) {
                par::forall(context, par::indices(size),
                            [keys = par::indexed(d->keys), counts = par::writable(d->counts)](auto i) {
                                par::atomic_add(counts[keys[i]], 1);
                            });
            }),
            .peers = {{"OpenMP loop", loop}}};
}

// It counts the random points of a square that are in a circle. One function serves both sides, and its
// products are exact, so fusing them changes nothing.
Contest monte_carlo(size_t size) {
    static constexpr int kDraws = 100;
    struct Data {
        uint64_t seed;
        int64_t hits, expected;
    };
    const auto d = std::make_shared<Data>();
    const size_t paths = size / kDraws + 1;
    static constexpr auto kIsHit = [](uint64_t seed, auto path, auto draw) {
        const auto bits = par::philox(seed, path, draw);
        const auto x = par::cast<double>(par::uniform(par::cast<uint32_t>(bits)));
        const auto y = par::cast<double>(par::uniform(par::cast<uint32_t>(bits >> 32)));
        return x * x + y * y < 1.0;
    };
    const auto loop = [=] {
        const uint64_t seed = d->seed;
        int64_t hits = 0;
#pragma omp parallel for schedule(static) reduction(+ : hits)
        for (size_t path = 0; path < paths; ++path) {
            for (int64_t draw = 0; draw < kDraws; ++draw) hits += kIsHit(seed, path, draw) ? 1 : 0;
        }
        d->hits = hits;
    };
    const auto make_input = [=](uint64_t seed) {
        d->seed = seed;
        loop();
        d->expected = d->hits;
    };
    return {.make_input = make_input,
            .reset = [d] { d->hits = -1; },
            .is_right = [d] { return d->hits == d->expected; },
            .libpar = as_contender([=](par_context* context) {
                const auto body = [seed = d->seed](auto path) {
                    return par::loop(0, kDraws, 0,
                                     [&](auto hits, auto draw) { return hits + kIsHit(seed, path, draw); });
                };
                d->hits = par::forall(context, par::indices(paths), body, std::plus<int64_t>());
            }),
            .peers = {{"OpenMP loop", loop}}};
}

}  // namespace

std::vector<Entry> kernel_contests() {
    return {{"forall CSR, 7 points", [](size_t size) { return stencil_product(size, false); }},
            {"forall CSR, 27 points", [](size_t size) { return stencil_product(size, true); }},
            {"forall CSR, random rows", random_product},
            {"forall CSR, power law", power_law_product},
            {"forall histogram, 256 bins", [](size_t size) { return histogram(size, 256); }},
            {"forall histogram, 65536 bins", [](size_t size) { return histogram(size, 65536); }},
            {"forall Monte Carlo", monte_carlo}};
}

}  // namespace bench
