// Calls on views, beside loops that are fused by hand.
#include "contests.h"
#include "inputs.h"
#include "par/par.hpp"

namespace bench {
namespace {

// The sums of the numbers and their squares give the mean and variance.
Contest moments(size_t size) {
    using Moments = std::tuple<double, double, double, double>;
    struct Data {
        std::vector<double> x;
        Moments result, expected;
    };
    const auto d = std::make_shared<Data>();
    const auto loop = [=] {
        const double* const x = d->x.data();
        double sum = 0;
        double squares = 0;
        double low = HUGE_VAL;
        double high = -HUGE_VAL;
#pragma omp parallel for simd reduction(+ : sum, squares) reduction(min : low) reduction(max : high)
        for (size_t i = 0; i < size; ++i) {
            sum += x[i];
            squares += x[i] * x[i];
            low = x[i] < low ? x[i] : low;
            high = x[i] > high ? x[i] : high;
        }
        d->result = {sum, squares, low, high};
    };
    const auto make_input = [=](uint64_t seed) {
        std::mt19937_64 random(seed);
        d->x = small_numbers<double>(size, random);
        loop();
        d->expected = d->result;
    };
    return {.make_input = make_input,
            .reset = [d] { d->result = {}; },
            .is_right = [d] { return d->result == d->expected; },
            .libpar =
                [d](par_context* context) {
                    d->result = par::reduce(
                        context, par::map(d->x, [](auto x) { return std::tuple(x, x * x, x, x); }),
                        std::tuple(std::plus<>(), std::plus<>(), par::minimum(), par::maximum()));
                    return PAR_OK;
                },
            .peers = {{"OpenMP loop", loop}}};
}

// TPC-H's Q1 has six sums for each of six groups. The floats are whole, so that any order gives the same
// sums.
template <class T>
struct PricingSummary {
    static constexpr size_t kGroups = 6;
    static constexpr int32_t kDays = 2526;
    static constexpr int32_t kLastDay = kDays - 90;
    using Sums = std::array<std::array<T, kGroups>, 5>;
    using Counts = std::array<int64_t, kGroups>;

    void make_input(size_t size, uint64_t seed) {
        auto fill = [&, next = scrambled(seed)](auto& column, uint64_t below) mutable {
            column.resize(size);
            for (auto& value : column)
                value = static_cast<std::remove_reference_t<decltype(value)>>(scrambled(next++) % below);
        };
        fill(day, kDays);
        fill(flag, 3);
        fill(status, 2);
        fill(quantity, 50);
        fill(price, 100'000);
        fill(discount, 11);
        fill(tax, 9);
        plain_loop();
        expected = {sums, counts};
    }

    void add_row(size_t i, Sums& own_sums, Counts& own_counts) const {
        if (day[i] > kLastDay) return;
        const size_t group = flag[i] * 2 + status[i];
        const T discounted = price[i] * (100 - discount[i]);
        own_sums[0][group] += quantity[i];
        own_sums[1][group] += price[i];
        own_sums[2][group] += discounted;
        own_sums[3][group] += discounted * (100 + tax[i]);
        own_sums[4][group] += discount[i];
        ++own_counts[group];
    }

    void plain_loop() {
        Sums own_sums{};
        Counts own_counts{};
        for (size_t i = 0; i < day.size(); ++i) add_row(i, own_sums, own_counts);
        sums = own_sums;
        counts = own_counts;
    }

    void parallel_loop() {
#pragma omp parallel
        {
            Sums own_sums{};
            Counts own_counts{};
#pragma omp for schedule(static)
            for (size_t i = 0; i < day.size(); ++i) add_row(i, own_sums, own_counts);
#pragma omp critical
            for (size_t group = 0; group < kGroups; ++group) {
                for (size_t k = 0; k < sums.size(); ++k) sums[k][group] += own_sums[k][group];
                counts[group] += own_counts[group];
            }
        }
    }

    void run(par_context* context, par::sum_order order) {
        const auto terms = par::map(quantity, price, discount, tax, [](auto q, auto p, auto d, auto t) {
            const auto discounted = p * (100 - d);
            return std::tuple(q, p, discounted, discounted * (100 + t), d, 1);
        });
        par::scatter_reduce_if(
            context, terms, par::map(flag, status, [](auto f, auto s) { return f * 2 + s; }),
            par::map(day, [](auto d) { return d <= kLastDay; }),
            par::zip(sums[0], sums[1], sums[2], sums[3], sums[4], counts), std::plus<>(), order);
    }

    std::vector<int32_t> day;
    std::vector<uint8_t> flag, status;
    std::vector<T> quantity, price, discount, tax;
    Sums sums{};
    Counts counts{};
    std::pair<Sums, Counts> expected;
};

enum class Peer : uint8_t { kPlainLoop, kParallelLoop };

template <class T, Peer kPeer, par::sum_order kOrder = par::sum_order::reproducible>
Contest pricing_summary(size_t size) {
    const auto d = std::make_shared<PricingSummary<T>>();
    return {.make_input = [=](uint64_t seed) { d->make_input(size, seed); },
            .reset =
                [d] {
                    d->sums = {};
                    d->counts = {};
                },
            .is_right = [d] { return std::pair(d->sums, d->counts) == d->expected; },
            .libpar =
                [d](par_context* context) {
                    d->run(context, kOrder);
                    return PAR_OK;
                },
            .peers = {kPeer == Peer::kPlainLoop
                          ? Contender{"serial loop", [d] { d->plain_loop(); }, Role::kSerialPeer}
                          : Contender{"OpenMP loop", [d] { d->parallel_loop(); }}}};
}

// The peer is libpar itself on the tbb backend, given the two columns already packed.
Contest sort_two_columns(size_t size) {
    struct Data {
        std::vector<uint64_t> input, packed, expected;
        std::vector<uint32_t> high, low;
        par::context context{{.backend = "tbb", .strict = true}};
    };
    const auto d = std::make_shared<Data>();
    const auto make_input = [=](uint64_t seed) {
        d->input.resize(size);
        fill_uniformly(d->input, seed);
        d->expected = d->input;
        std::ranges::sort(d->expected);
    };
    const auto reset = [=] {
        d->packed = d->input;
        d->high.resize(size);
        d->low.resize(size);
        for (size_t j = 0; j < size; ++j) {
            d->high[j] = static_cast<uint32_t>(d->input[j] >> 32);
            d->low[j] = static_cast<uint32_t>(d->input[j]);
        }
    };
    const auto is_right = [=] {
        for (size_t j = 0; j < size; ++j) {
            if ((uint64_t{d->high[j]} << 32 | d->low[j]) != d->expected[j]) return false;
        }
        return true;
    };
    return {.make_input = make_input,
            .reset = reset,
            .is_right = is_right,
            .libpar =
                [d](par_context* context) {
                    par::sort(context, par::zip(d->high, d->low));
                    return PAR_OK;
                },
            .peers = {{"libpar on u64", [d] { par::sort(d->context, d->packed); }, Role::kParallelPeer,
                       [d] { return d->packed == d->expected; }}}};
}

}  // namespace

std::vector<Entry> view_contests() {
    return {{"views: mean, variance, min and max f64", moments},
            {"views: Q1 i64, against one thread", pricing_summary<int64_t, Peer::kPlainLoop>},
            {"views: Q1 f64, against one thread", pricing_summary<double, Peer::kPlainLoop>, 0.4},
            {"views: Q1 i64", pricing_summary<int64_t, Peer::kParallelLoop>},
            {"views: Q1 f64", pricing_summary<double, Peer::kParallelLoop>},
            {"views: Q1 f64, any order", pricing_summary<double, Peer::kParallelLoop, par::sum_order::any>},
            {"views: sort by two u32", sort_two_columns, 0.8}};
}

}  // namespace bench
