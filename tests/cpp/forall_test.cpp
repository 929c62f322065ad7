// par::forall, and what it adds to every traced lambda.
#include <algorithm>

#include "cpp/support.h"
#include "support/log_lines.h"

using namespace tests;

namespace {

// Calls check(context) for the host's threads, and for a device that compiles kernels.
template <class Check>
void on_each_backend(const Check& check) {
    std::vector<std::string> backends{built_backends().back()};
#ifdef PAR_HAS_POCL
    backends.emplace_back("opencl");
#endif
    for (const std::string& backend : backends) {
        CAPTURE(backend);
        check(strict_context(backend));
        CHECK(par::last_backend() == backend);
    }
}

template <class Body>
Ints stored_by(const Body& body, size_t size = 4) {
    Ints out(size);
    par::forall(par::host, par::indices(size), [&, y = par::writable(out)](auto i) { body(y, i); });
    return out;
}

ptrdiff_t count_in(const LogLines& log, const char* part) {
    return std::ranges::count_if(
        log.lines, [&](const std::string& line) { return line.find(part) != std::string::npos; });
}

}  // namespace

TEST_CASE("a forall stores to a device's memory from the device, and reduces beside that") {
    on_each_backend([](const par::context& context) {
        const Ints starts{0, 2, 2, 5};
        const Ints columns{0, 1, 0, 1, 2};
        const par::vector<double> values(context, {1, 2, 3, 4, 5});
        const par::vector<double> in(context, {1, 10, 100});
        par::vector<double> out(context, 3);
        const auto [dot, least, greatest, count, all] = par::forall(
            context, par::indices(3),
            [s = par::indexed(starts), c = par::indexed(columns), a = par::indexed(values),
             x = par::indexed(in), y = par::writable(out)](auto row) {
                y[row] = par::loop(s[row], s[row + 1], 0.0,
                                   [&](auto sum, auto k) { return sum + a[k] * x[c[k]]; });
                return std::tuple(y[row] * x[row], y[row], s[row], y[row] > 1, y[row] > 1);
            },
            std::plus<>(), par::min_loc(), par::max_loc(), std::plus<>(), std::logical_and<>());
        CHECK(out.to_host() == std::vector<double>{21, 0, 543});
        CHECK((dot == 54321 && count == 2 && !all));
        CHECK((least.value == 0 && least.index == 1 && greatest.value == 2 && greatest.index == 1));
    });
}

TEST_CASE("a forall's totals have the bits of a reduce, and its types") {
    std::vector<float> x(kLarge);
    par::transform(par::host, par::indices(), x,
                   [](auto i) { return 1 / (par::uniform(par::philox(1, i)) - 0.5); });
    on_each_backend([&](const par::context& context) {
        const auto read = [t = par::indexed(x)](auto i) { return t[i]; };
        CHECK(par::forall(context, par::indices(x.size()), read, std::plus<>()) == par::reduce(context, x));
        CHECK(par::forall(context, par::indices(x.size()), read, std::plus<double>()) ==
              par::reduce(context, x, 0.0));
    });
    const auto index = [](auto i) { return par::cast<uint8_t>(i); };
    CHECK(par::forall(par::indices(256), index, std::plus<>()) == 32640);
    const par::located<uint8_t> none = par::forall(par::indices(0), index, par::min_loc());
    CHECK((none.value == 255 && none.index == -1));
}

TEST_CASE("a grid gives an index for each dimension, in either layout") {
    for (const par::layout order : {par::layout::right, par::layout::left}) {
        Ints out(6);
        par::forall(par::grid(order, 2, 3), [u = par::writable(out)](auto row, auto column) {
            u(row, 2 - column) = 10 * row + column;
        });
        CHECK(out == (order == par::layout::right ? Ints{2, 1, 0, 12, 11, 10} : Ints{2, 12, 1, 11, 0, 10}));
    }
}

TEST_CASE("an element is read when it is named, and takes C++'s assignments") {
    CHECK(stored_by([](auto y, auto i) {
              y[i] = i + 5;
              y[i] *= 3;
              y[i] -= 1;
              y[i]++;
              --y[i];
              y[i] >>= 1;
          }) == Ints{7, 8, 10, 11});
    CHECK(stored_by([](auto y, auto i) {
              y[i] = 2.9;
              const auto old = y[i];
              y[i] = 10;
              y[i] += old;
          }) == Ints{12, 12, 12, 12});
    CHECK(stored_by([](auto y, auto i) {
              const auto old = y[i]++;
              y[i] += old;
              y[i] = y[i];
          }) == Ints{1, 1, 1, 1});

    // Two captures of the same elements are one table.
    Ints both{1, 2};
    par::forall(par::indices(2), [x = par::indexed(both), y = par::writable(both)](auto i) {
        y[i] = 5 * x[i];
        y[i] = x[i] + 1;
    });
    CHECK(both == Ints{6, 11});

    struct Body {
        bool is_near;
        double mass;
    };
    std::vector<Body> bodies{{false, 2}, {true, 0}};
    par::forall(par::indices(2),
                [near = par::writable(par::field(bodies, &Body::is_near)),
                 mass = par::indexed(par::field(bodies, &Body::mass))](auto i) { near[i] = mass[i] * 128; });
    CHECK((bodies[0].is_near && !bodies[1].is_near));
}

TEST_CASE("par::when guards stores, atomics, loops and assignments") {
    CHECK(stored_by([](auto y, auto i) {
              par::when(
                  i % 2, [&] { y[i] = 1; }, [&] { par::when(i > 0, [&] { y[i] = 2; }); });
          }) == Ints{0, 1, 2, 1});
    CHECK(stored_by([](auto y, auto i) { par::when(i > 0, [&] { par::atomic_add(y[0], i); }); }) ==
          Ints{6, 0, 0, 0});
    CHECK(stored_by([](auto y, auto i) {
              par::when(i > 1, [&] { par::loop(0, i, [&](auto k) { y[i] += k + 1; }); });
          }) == Ints{0, 0, 3, 6});
    CHECK(stored_by([](auto y, auto i) {
              auto low = i;
              auto high = 3 - i;
              auto is_swapped = low > high;
              par::when(
                  is_swapped,
                  [&] {
                      std::swap(low, high);
                      is_swapped = false;
                  },
                  [&] { high += 5; });
              y[i] = 10 * low + high;
          }) == Ints{8, 17, 12, 3});
}

TEST_CASE("a loop carries a tuple, and ends early") {
    on_each_backend([](const par::context& context) {
        std::vector<int64_t> steps(7);
        par::transform(context, par::indices(), steps, [](auto i) {
            const auto [last, count] = par::loop(0, 1000, std::pair(i + 2, 0), [](auto state, auto /*k*/) {
                const auto [n, done] = state;
                const auto next = par::where(n % 2 == 0, n / 2, 3 * n + 1);
                return par::until(next == 1, std::tuple(next, done + 1));
            });
            return count * last;
        });
        CHECK(steps == std::vector<int64_t>{1, 7, 2, 5, 8, 16, 3});
    });
    CHECK(stored_by([](auto y, auto i) {
              par::loop(0, 9, [&](auto k) {
                  y[i]++;
                  return par::until(k == i);
              });
          }) == Ints{1, 2, 3, 4});
    CHECK(stored_by([](auto y, auto i) {
              const auto [a, b] = par::loop(0, i, std::array{1, 2}, [](auto pair, auto) {
                  return std::tuple(std::get<1>(pair), std::get<0>(pair));
              });
              y[i] = par::loop(0, 2, 10 * a, [b = b](auto sum, auto) {
                  sum += par::loop(0, b, 0, [](auto n, auto) { return n + 1; });
                  return sum;
              });
          }) == Ints{14, 22, 14, 22});
}

TEST_CASE("a variable that a loop's body would carry behind its back is refused") {
    const std::string advice = "cannot assign a variable from outside it";
    CHECK_CONTAINS(failure_of([] {
                       stored_by([](auto y, auto i) {
                           auto last = i;
                           par::loop(0, 3, [&](auto k) { last = k; });
                           y[i] = last;
                       });
                   }),
                   advice);
    CHECK_CONTAINS(failure_of([] {
                       stored_by([](auto y, auto i) {
                           auto before = i;
                           par::loop(0, 3, [&](auto k) {
                               y[i] += before;
                               before = k;
                           });
                       });
                   }),
                   advice);
}

TEST_CASE("each atomic returns what the element held") {
    on_each_backend([](const par::context& context) {
        std::vector<uint32_t> word{5};
        std::vector<uint32_t> seen(8);
        par::forall(context, par::indices(1), [w = par::writable(word), out = par::writable(seen)](auto i) {
            out[0] = par::atomic_add(w[i], 2);
            out[1] = par::atomic_max(w[i], 12);
            out[2] = par::atomic_min(w[i], 11);
            out[3] = par::atomic_and(w[i], 6);
            out[4] = par::atomic_or(w[i], 16);
            out[5] = par::atomic_exchange(w[i], 3);
            out[6] = par::atomic_compare_exchange(w[i], 4, 8);
            out[7] = par::atomic_compare_exchange(w[i], 3, 9);
        });
        CHECK(seen == std::vector<uint32_t>{5, 7, 12, 11, 2, 18, 3, 3});
        CHECK(word[0] == 9);
    });
}

TEST_CASE("a join does not match falsely") {
    const Ints table{-3, -1};
    const Ints keys{0, -1, -2, -3};
    const Ints expected{0, 1, 0, 1};
    on_each_backend([&](const par::context& context) {
        Ints found(4);
        const auto unguarded = [b = par::indexed(table)](auto k) { return b[b.lower_bound(k)] == k; };
        CHECK(failure_of([&] { par::transform(context, keys, found, unguarded); }) ==
              "PAR_ERROR_INDEX: par::transform: element 0 reads out of range: in[1] has 2 i32 elements");
        const auto guarded = [b = par::indexed(table)](auto k) {
            const auto at = b.lower_bound(k);
            return at < b.size() && b[at] == k;
        };
        par::transform(context, keys, found, guarded);
        CHECK(found == expected);
        CHECK(par::count_if(context, keys, guarded) == 2);
        CHECK(par::reduce(context, par::map<int>(keys, guarded)) == 2);
    });

    // A table that is an argument has the same reads, whether the lambda is traced or not.
    const auto with_outside = [](auto k, const auto& b) {
        return b.value_or(b.upper_bound(k) - 1, k + 1) == k;
    };
    const auto checked = [](auto k, const auto& b) { return b.at(b.lower_bound(k)); };
    Ints found(4);
    par::transform(keys, par::indexed(table), found, with_outside);
    CHECK(found == expected);
    par::transform(keys, par::indexed(table), found,
                   [&](int k, const par::table<int>& b) { return 2 * with_outside(k, b); });
    CHECK(found == Ints{0, 2, 0, 2});
    CHECK_CONTAINS(failure_of([&] { par::transform(keys, par::indexed(table), found, checked); }),
                   "PAR_ERROR_INDEX");
    CHECK_CONTAINS(failure_of([&] {
                       par::transform(keys, par::indexed(table), found,
                                      [&](int k, const par::table<int>& b) { return checked(k, b); });
                   }),
                   "PAR_ERROR_INDEX");
}

#ifdef PAR_HAS_POCL
TEST_CASE("a checked read that fails keeps a queued call from changing its data") {
    const par::context queued({.backend = "opencl", .strict = true, .asynchronous = true});
    const par::vector<int> table(queued, {10, 20, 30, 40});
    par::vector<int> keys(queued, {3, 9, 0});
    const auto look_up = [t = par::indexed(table)](auto key) { return t[key]; };
    CHECK_CONTAINS(failure_of([&] { par::transform(queued, keys, keys, look_up); }),
                   "element 1 reads out of range");
    CHECK(keys.to_host() == Ints{3, 9, 0});
}
#endif

TEST_CASE("random numbers and bits are the same in plain and traced code") {
    static_assert(par::detail::Philox::block(0, 0, 0) == 0xe169c58d6627e8d5);
    const auto draw = [](auto i) {
        const auto bits = par::philox(-7, i, 3);
        return par::uniform(bits) + par::bit_cast<int32_t>(par::uniform(par::cast<uint32_t>(bits))) % 4;
    };
    on_each_backend([&](const par::context& context) {
        std::vector<double> found(100);
        par::transform(context, par::indices(), found, draw);
        for (int64_t j = 0; j < 100; ++j) CHECK(found[j] == draw(j));
    });
}

TEST_CASE("a number is bound, however many there are, unless it is a literal") {
    on_each_backend([](const par::context& context) {
        for (const uint32_t step : {1013904223U, 5U}) {
            const auto rounds = [step](auto r) {
                for (int round = 0; round < 64; ++round) r = r * 1664525U + step;
                return r;
            };
            std::vector<uint32_t> x{1, 2};
            const LogLines log(PAR_LOG_DEBUG);
            par::transform(context, x, x, rounds);
            CHECK(x == std::vector{rounds(1U), rounds(2U)});
            if (step == 5) CHECK(count_in(log, "parsed") + count_in(log, "a kernel") == 0);
        }
    });
    for (const float number : {-0.0F, 2.5F, -INFINITY}) {
        float out = 1;
        const LogLines log(PAR_LOG_DEBUG);
        par::transform(par::view(&out, 1),
                       [number] { return par::literal(number) * par::literal(int8_t{-1}); });
        CHECK(par::bit_cast<uint32_t>(out) == par::bit_cast<uint32_t>(-number));
        CHECK(count_in(log, "parsed") == 1);
    }
}

TEST_CASE("a table that is used where it cannot be says so") {
    Ints v{1, 2};
    const auto y = par::writable(v);
    CHECK_CONTAINS(failure_of([&] { par::for_each(par::indices(2), [y](auto i) { y[i] = 7; }); }),
                   "works only in a generic lambda that is traced, as par::forall's is");
    CHECK_CONTAINS(failure_of([&] { par::count_if(par::indices(2), [y](auto i) { return y[i] = 7; }); }),
                   "only the body of par::forall can store");
    CHECK_CONTAINS(failure_of([&] { par::reduce(v, 0, [y](auto a, auto b) { return a + b + y[0]; }); }),
                   "cannot use a captured table");
    CHECK_CONTAINS(failure_of([&] { par::forall(par::indices(), [y](auto i) { y[i] = 7; }); }),
                   "give par::indices a size");
    CHECK(v == Ints{1, 2});
    CHECK(failure_of([&] { par::forall(par::indices(5), [y](auto i) { y[i - 1] = 7; }); }) ==
          "PAR_ERROR_INDEX: par::forall: element 0 stores out of range: out[0] has 2 i32 elements");
    CHECK(v == Ints{7, 7});
}

TEST_CASE("a device's elements do not reach host code by accident") {
    const par::context device = strict_context("testdev");
    par::vector<int> there(device, 3);
    CHECK_CONTAINS(failure_of([&] { there.host_data(); }),
                   "PAR_ERROR_ARGUMENT: par::vector::host_data: the elements are on a device");
    CHECK(there.device_data() == there.native().data);
    const par::vector<int> here(par::host, {4, 5});
    CHECK(here.host_data()[1] == 5);

    // This device's plugin has no kernels.
    const auto seven = [y = par::writable(there)](auto i) { y[i] = 7; };
    CHECK_CONTAINS(failure_of([&] { par::forall(device, par::indices(3), seven); }),
                   "needs `run` with PAR_CAN_FORALL");
    par::forall(par::context({.backend = "testdev"}), par::indices(3), seven);
    CHECK(there.to_host() == Ints{7, 7, 7});
}

TEST_CASE("a function of a size_t or a long double is still a concrete one") {
    Ints out(3);
    const auto twice = [](size_t i) { return 2 * i; };
    par::transform(par::indices(), out, std::cref(twice));
    CHECK(out == Ints{0, 2, 4});
    par::transform(out, par::indices(), out, [](auto x, long double i) { return std::sqrt(x * i * 2); });
    CHECK(out == Ints{0, 2, 4});
    par::transform(out, par::indices(), out, [](auto x, size_t i) { return std::abs(x) + i; });
    CHECK(out == Ints{0, 3, 6});
}
