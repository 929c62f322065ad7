#include "mpi/ranks.h"
#include "par/mpi.hpp"

using namespace tests;

namespace {

struct Spread {
    template <class T>
    std::vector<T> part(const std::vector<T>& all) const {
        return {all.data() + split.first(), all.data() + split.first() + split.size()};
    }

    const Split split = next_split(1000);
    const par::mpi::communicator comm{};
    std::vector<float> whole = values_of<float>(conformance::ill_conditioned(PAR_F32, split.starts.back()));
    std::vector<float> own = part(whole);
};

struct Body {
    bool operator==(const Body&) const = default;

    float mass;
    int32_t id;
};

struct OwnError {};

}  // namespace

TEST_CASE_METHOD(Spread, "C++ sorts ranges, views and structs across ranks", "[results][host]") {
    CHECK(comm.rank() == own_rank());
    CHECK(comm.size() == rank_count());
    CHECK(par::mpi::locate(comm, own.size()).first == split.first());
    std::vector<Body> bodies(whole.size());
    for (int32_t j = 0; j < std::ssize(whole); ++j) bodies[j] = {whole[j], j};
    std::vector<Body> own_bodies = part(bodies);
    const auto keys_of = [](auto& all) {
        return par::map(par::field(all, &Body::id), par::field(all, &Body::mass),
                        [](auto id, auto mass) { return std::tuple(id % 3, mass); });
    };
    par::sort_by_key(keys_of(bodies), bodies);
    par::mpi::sort_by_key(comm, keys_of(own_bodies), own_bodies);
    CHECK((own_bodies == part(bodies)));

    par::sort(whole, std::greater<>());
    par::mpi::sort(comm, own, std::greater<>());
    CHECK(own == part(whole));
}

TEST_CASE("C++ folds by lambdas that round have one process's bits", "[results][host]") {
    struct Moments {
        bool operator==(const Moments&) const = default;

        float sum;
        double squares;
    };
    const auto add = [](float a, float b) { return a + b; };
    const auto moments_of = [](float x) { return Moments{x, double{x} * x}; };
    const auto merge = [](Moments a, Moments b) { return Moments{a.sum + b.sum, a.squares + b.squares}; };
    const auto add_pairs = [](std::tuple<float, float> a, std::tuple<float, float> b) {
        return std::tuple(get<0>(a) + get<0>(b), get<1>(a) + get<1>(b));
    };
    for (const size_t size : {size_t{1} << 17, size_t{150001}}) {
        const Spread spread{.split = next_split(size)};
        const auto& [split, comm, whole, own] = spread;
        CAPTURE(split);
        CHECK(par::mpi::reduce(comm, own, 0.5F, add) == par::reduce(whole, 0.5F, add));
        CHECK((par::mpi::transform_reduce(comm, own, Moments{}, merge, moments_of) ==
               par::transform_reduce(whole, Moments{}, merge, moments_of)));
        CHECK(par::mpi::reduce(comm, par::zip(own, own), std::tuple(0.0F, 1.0F), add_pairs) ==
              par::reduce(par::zip(whole, whole), std::tuple(0.0F, 1.0F), add_pairs));
        std::vector<float> sums(size);
        std::vector<float> own_sums(own.size());
        par::exclusive_scan(whole, sums, 0.5F, add);
        par::mpi::exclusive_scan(comm, own, own_sums, 0.5F, add);
        CHECK((own_sums == spread.part(sums)));
    }
}

TEST_CASE_METHOD(Spread, "C++ folds give what one process's do", "[results][host]") {
    CHECK(par::mpi::reduce(comm, own) == par::reduce(whole));
    CHECK(par::mpi::reduce(comm, own, 0.5) == par::reduce(whole, 0.5));
    CHECK(par::mpi::reduce(comm, own, par::maximum()) == par::reduce(whole, par::maximum()));
    const auto extremes = std::tuple(par::minimum(), std::plus<>());
    CHECK(par::mpi::reduce(comm, par::zip(own, own), extremes) ==
          par::reduce(par::zip(whole, whole), extremes));

    const auto traced = [](auto x, auto i) { return x * par::cast<float>(i); };
    const auto concrete = [](float x, int64_t i) { return x * static_cast<float>(i); };
    const float moment = par::transform_reduce(whole, par::indices(), 0.0F, std::plus<>(), traced);
    CHECK(par::mpi::transform_reduce(comm, own, par::indices(), 0.0F, std::plus<>(), traced) == moment);
    CHECK(par::mpi::transform_reduce(comm, own, par::indices(own.size()), 0.0F, std::plus<>(), concrete) ==
          moment);

    std::vector<int> keys(whole.size());
    for (int j = 0; j < std::ssize(keys); ++j) keys[j] = j / 400;
    std::vector<float> sums(3);
    std::vector<float> own_sums(3);
    par::reduce_by_key(keys, whole, par::discard, sums);
    own_sums.resize(par::mpi::reduce_by_key(comm, part(keys), own, par::discard, own_sums));
    CHECK(values_of<float>(gathered(Column::of(own_sums))) == sums);

    par::inclusive_scan(whole, whole);
    par::mpi::inclusive_scan(comm, own, own);
    par::exclusive_scan(whole, whole, 2.0F, [](auto a, auto b) { return (a + a + (b + b)) / 2; });
    par::mpi::exclusive_scan(comm, own, own, 2.0F, [](auto a, auto b) { return (a + a + (b + b)) / 2; });
    CHECK(own == part(whole));
}

TEST_CASE_METHOD(Spread, "C++ folds a map's tuples as one process does", "[results][host]") {
    const auto check_same = [&](const auto& init, const auto& op, const auto& function) {
        CHECK((par::mpi::transform_reduce(comm, own, init, op, function) ==
               par::transform_reduce(whole, init, op, function)));
    };
    const auto twice = [](auto x) { return std::tuple(x, x * x); };
    const auto add = [](auto a, auto b) { return std::tuple(get<0>(a) + get<0>(b), get<1>(a) + get<1>(b)); };
    check_same(std::tuple(0.0F, 1.0F), add, twice);
    check_same(std::tuple(0.0F, 1.0F), std::tuple(par::minimum(), std::plus<>()), twice);
    check_same(std::tuple(0.0, 1.0F), std::tuple(std::plus<>(), par::maximum()), twice);
    check_same(std::tuple(0.0F, 1.0), std::tuple(std::plus<>(), std::plus<>()),
               [](float x) { return std::tuple(x / 3.0, x * x); });
    using Pair = std::pair<float, float>;
    check_same(
        Pair(0, 1), [](Pair a, Pair b) { return Pair(a.first + b.first, a.second + b.second); },
        [](float x) { return Pair(x, x * x); });
}

TEST_CASE_METHOD(Spread, "C++ has top-k, histograms and the exchange", "[results][host]") {
    std::vector<uint32_t> expected(4);
    std::vector<uint32_t> found(4);
    par::top_k(whole, par::discard, expected);
    par::mpi::top_k(comm, own, par::discard, found);
    CHECK(found == expected);
    par::histogram_even(whole, -1, 1, expected);
    par::mpi::histogram_even(comm, own, -1, 1, found);
    CHECK(found == expected);
    const std::vector<float> edges{-9, -1, 0, 2, 9};
    par::histogram_edges(whole, edges, expected);
    par::mpi::histogram_edges(comm, own, edges, found);
    CHECK(found == expected);
    CHECK(par::mpi::exchange(comm, own, par::constant(0)) ==
          (comm.rank() == 0 ? whole : std::vector<float>()));

    // A computed column is converted, also if it has no size or stands beside records.
    std::vector<double> ones(whole.size());
    std::vector<Body> bodies(whole.size());
    const std::vector<Body> own_bodies(own.size(), {2, 3});
    const std::vector<int> to_first(own.size());
    const size_t arrived = comm.rank() == 0 ? whole.size() : 0;
    CHECK(par::mpi::exchange(comm, par::constant(1), to_first, ones) == arrived);
    CHECK(par::mpi::exchange(comm, par::zip(par::constant(1), own_bodies), to_first,
                             par::zip(ones, bodies)) == arrived);
    CHECK(std::ranges::count(ones, 1) == static_cast<ptrdiff_t>(arrived));
    CHECK(std::ranges::count(bodies, Body{2, 3}) == static_cast<ptrdiff_t>(arrived));
}

TEST_CASE_METHOD(Spread, "one rank's exception passes through, and the others get an error", "[errors]") {
    const bool is_first = comm.rank() == 0;
    const auto check_thrown = [&](const std::function<void()>& call, const std::string& cause) {
        if (is_first) CHECK_THROWS_AS(call(), OwnError);
        if (!is_first) CHECK_THROWS_AS(call(), par::error);
        if (!is_first) CHECK_CONTAINS(par_mpi_last_error(), cause);
    };
    const auto throw_on_first = [&] {
        if (is_first) throw OwnError();
    };
    const std::vector<float> numbers(10);
    check_thrown([&] { par::mpi::agree(comm, throw_on_first); }, "rank 0: an exception");
    // The first is thrown while it is traced, before the C API is entered, and the second in a callback.
    check_thrown(
        [&] {
            par::mpi::transform_reduce(comm, numbers, 0.0F, std::plus<>(),
                                       [&](auto x) { return throw_on_first(), x; });
        },
        "rank 0: an exception");
    check_thrown(
        [&] {
            par::mpi::reduce(comm, numbers, 0.0F, [&](float a, float b) { return throw_on_first(), a + b; });
        },
        "rank 0: ");

    check_thrown([&] { par::mpi::agree(comm, [&] { throw_on_first(), par::mpi::sort(comm, own); }); },
                 "rank 0: an exception");

    // The others must not take the first rank's lack of room for their exchange's.
    const auto lack_room = [] { throw par::capacity_error("no room", 5); };
    CHECK_THROWS_AS(
        is_first ? par::mpi::agree(comm, lack_room) : void(par::mpi::exchange(comm, own, par::constant(0))),
        par::error);

    const std::vector<float> shorter(is_first ? 9 : 10);
    CHECK_THROWS_AS(
        par::mpi::transform_reduce(comm, numbers, shorter, 0.0F, std::plus<>(), std::multiplies<>()),
        par::error);
    CHECK(par::mpi::reduce(comm, std::vector{1}) == comm.size());
}

TEST_CASE_METHOD(Spread, "the ranks stay in step, whatever becomes of an exception inside agree",
                 "[errors]") {
    const std::exception_ptr stored = std::make_exception_ptr(OwnError());
    const auto fail_on_first = [&] {
        if (comm.rank() == 0) std::rethrow_exception(stored);
    };
    const auto sort_or = [&](const std::function<void()>& handle) {
        fail_on_first();
        try {
            par::mpi::sort(comm, own);
        } catch (const par::error&) {
            handle();
        }
    };
    const std::vector<std::function<void()>> works{
        fail_on_first,
        fail_on_first,
        [&] { sort_or([] {}); },
        [&] { sort_or([] { throw OwnError(); }); },
        [&] { sort_or([&] { par::mpi::sort(comm, own); }); },
        [&] { par::mpi::agree(comm, [&] { sort_or([] {}); }); },
        [&] { fail_on_first(), par::mpi::agree(comm, [&] { sort_or([] {}); }); }};
    for (const auto& work : works) {
        CHECK_THROWS(par::mpi::agree(comm, work));
        CHECK(par::mpi::reduce(comm, std::vector{1}) == comm.size());
    }
}

TEST_CASE_METHOD(Spread, "a rank that returns before a nested agree gives all an error", "[disagreements]") {
    for (const int returning : {0, comm.size() - 1}) {
        const auto work = [&] {
            if (comm.rank() != returning) par::mpi::agree(comm, [] {});
        };
        CHECK_THROWS_AS(par::mpi::agree(comm, work), par::error);
        CHECK_CONTAINS(par_mpi_last_error(), "the number of open scopes is");
        CHECK(par::mpi::reduce(comm, std::vector{1}) == comm.size());
    }
}
