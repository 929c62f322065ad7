// Ranges, par::vector, contexts, errors and the log.
#include <unistd.h>

#include <algorithm>
#include <span>
#include <thread>

#include "cpp/support.h"
#include "support/log_lines.h"
#include "support/on_device.h"
#include "support/process.h"

using namespace tests;

namespace {

struct Tagged {
    double weight;
};

struct Particle : Tagged {
    char tag;
    float x;
    int cell;
};

// A call on Particles must not find this.
[[maybe_unused]] void input(std::vector<Particle>& /*particles*/) {}

static_assert(!std::is_constructible_v<par::view<Tagged>, Particle*, size_t>);
static_assert(std::is_constructible_v<par::view<const int>, int*, int*>);
static_assert(!std::is_convertible_v<Ints, par::vector<float>>);

struct CountLines {
    void operator()(par_log_level /*level*/, const char* /*line*/) const { ++*count; }

    size_t* count;
};

using Sink = par::log_sink<CountLines>;

void log_a_call() { par::reduce(par::seq, Ints{1}); }

}  // namespace

TEST_CASE("any contiguous range is taken") {
    Ints vector = {3, 1, 2};
    std::array<long long, 3> array = {3, 1, 2};
    unsigned char c_array[] = {3, 1, 2};
    std::string text = "cab";
    double four[] = {9, 3, 1, 0};
    par::sort(vector);
    par::sort(array, std::greater<>());
    par::sort(c_array);
    par::sort(text);
    par::sort(std::span(four).subspan(1, 2));
    CHECK(vector == Ints{1, 2, 3});
    CHECK(array == std::array<long long, 3>{3, 2, 1});
    CHECK(std::ranges::equal(c_array, vector));
    CHECK(text == "abc");
    CHECK(std::ranges::equal(four, Ints{9, 1, 3, 0}));
    CHECK(par::reduce(par::view(four, 2)) == 10);
    CHECK(par::reduce(par::view(four + 1, four + 4)) == 4);
    CHECK(par::reduce(std::initializer_list<int>{1, 2}) == 3);
    CHECK(par::reduce(Ints()) == 0);
}

TEST_CASE("slices, fields and reversals are views of the same elements") {
    std::vector<Particle> particles = {{{1}, 'a', 2.5F, 0}, {{2}, 'b', 0.5F, 0}, {{4}, 'c', 1.5F, 0}};
    par::transform(par::field(particles, &Particle::x), par::field(particles, &Particle::cell),
                   [](auto x) { return par::floor(x); });
    CHECK((particles[0].cell == 2 && particles[1].cell == 0 && particles[2].cell == 1));
    CHECK(par::reduce(par::field(std::as_const(particles), &Particle::weight)) == 7);

    std::vector<Particle> copies(2);
    par::fill(copies, particles[1]);
    CHECK(copies[1].tag == 'b');

    Ints cells(2);
    par::copy(par::slice(par::reversed(par::field(particles, &Particle::cell)), 0, 2), cells);
    CHECK(cells == Ints{1, 0});
    CHECK(par::reversed(Ints()).empty());
    CHECK(par::slice(cells, 2, 0).empty());
    CHECK_CONTAINS(failure_of([&] { par::slice(cells, 1, 2); }), "2 elements from 1 on do not fit in 2");
    CHECK_CONTAINS(failure_of([&] { par::slice(cells, 1, SIZE_MAX); }), "do not fit");
    CHECK_CONTAINS(failure_of([&] { static_cast<void>(par::view<float>(par::view(cells).native())); }),
                   "the array's type is not the view's");
}

TEST_CASE("a par::vector lives in the backend's memory") {
    const std::string backend = GENERATE("cpp", "testdev");
    const auto live_before = fresh_control().live_allocations;
    {
        // It keeps its context.
        par::vector<int> numbers(strict_context(backend), {5, 3, 4});
        CHECK(numbers.is_on_device() == (backend == "testdev"));
        numbers.resize(5, 7);
        numbers.set(0, 6);
        CHECK(numbers.to_host() == Ints{6, 3, 4, 7, 7});
        CHECK(numbers.get(2) == 4);
        CHECK_CONTAINS(failure_of([&] { numbers.get(5); }), "do not fit in 5");

        const par::vector<int> copied = numbers;
        CHECK(copied.is_on_device() == numbers.is_on_device());
        const int* const memory = numbers.device_data();
        numbers.resize(1);
        numbers.resize(3);
        CHECK(numbers.device_data() == memory);
        CHECK(numbers.to_host() == Ints{6, 0, 0});
        CHECK(copied.to_host() == Ints{6, 3, 4, 7, 7});

        numbers = par::reversed(numbers);
        CHECK(numbers.to_host() == Ints{0, 0, 6});
        numbers = Ints{1, 2};
        CHECK(numbers.is_on_device() == copied.is_on_device());
        CHECK_CONTAINS(failure_of([&] { numbers.resize(SIZE_MAX); }), "PAR_ERROR_MEMORY");
        const par::vector<int> moved = std::move(numbers);
        CHECK(moved.to_host() == Ints{1, 2});

        const par::context context = strict_context(backend);
        CHECK(par::vector<double>(context, 2).to_host() == std::vector<double>{0, 0});
        CHECK(par::vector<bool>(context, 2, true).to_host() == std::vector<bool>{true, true});
        CHECK(par::vector<int>(context, 0).to_host().empty());
        CHECK(par::vector(context, Ints{8}).get(0) == 8);
    }
    CHECK(control_of("testdev").live_allocations == live_before);
}

TEST_CASE("a call with a device array runs on the device under any policy") {
    fresh_control();
    const par::context context = strict_context("testdev");
    par::vector<int> numbers(context, {2, 1});
    par::sort(par::seq, numbers);
    CHECK(par::last_backend() == "testdev");
    CHECK(par::reduce(context, par::device_view(context, numbers.device_data() + 1, 1)) == 2);
    struct Column : par::vector<int> {
        using vector::vector;
    };
    CHECK(par::reduce(par::seq, Column(context, 4, 1)) == 4);
    CHECK(par::last_backend() == "testdev");
    CHECK(par::describe_device(context).space == numbers.native().space);
    CHECK_CONTAINS(failure_of([&] { par::device_view(par::seq, numbers.device_data(), 1); }),
                   "PAR_ERROR_UNAVAILABLE");
}

TEST_CASE("par::seq stays on the calling thread") {
    Ints numbers(kLarge);
    std::atomic<size_t> elsewhere = 0;
    const std::thread::id caller = std::this_thread::get_id();
    par::transform(par::seq, numbers, numbers, [&](int x) {
        elsewhere += std::this_thread::get_id() != caller;
        return x + 1;
    });
    CHECK(elsewhere == 0);
    CHECK(par::reduce(par::seq, numbers) == static_cast<int>(kLarge));
    CHECK(par::last_backend() == "builtin");
}

TEST_CASE("a context takes its options") {
    const par::context context(
        {.backend = "cpp", .threads = 3, .strict = false, .deterministic = true, .asynchronous = true});
    const par_context_info info = par::describe(context);
    CHECK(std::string(info.backend) == "cpp");
    CHECK((info.strict == PAR_OFF && info.deterministic == PAR_ON && info.asynchronous == PAR_ON));
    CHECK(par::reduce(context.native(), Ints{1, 2}) == 3);
    CHECK(par::last_backend() == "cpp");

    Ints keys = random_ints(kLarge, 1 << 30);
    par::sort(context, keys);
    par::wait(context);
    CHECK(par::describe(context).scratch_bytes > 0);
    par::trim(context);
    CHECK(par::describe(context).scratch_bytes == 0);
    CHECK(std::string(par::describe(par::context(std::string("builtin"))).backend) == "builtin");
}

TEST_CASE("a failure is a par::error with the status and message") {
    Ints three(3);
    Ints two(2);
    CHECK(failure_of([&] { par::inclusive_scan(three, two); }) ==
          "PAR_ERROR_ARGUMENT: par::inclusive_scan: out has 2 elements, but in has 3");
    CHECK_CONTAINS(failure_of([&] { par::gather(two, Ints{0, 1, 2}, three); }), "PAR_ERROR_INDEX");
    CHECK_CONTAINS(failure_of([&] { par::sort(strict_context("nowhere"), two); }), "PAR_ERROR_UNAVAILABLE");
    CHECK_CONTAINS(failure_of([] { par::expression("(x) => x +"); }), "PAR_ERROR_EXPRESSION");
}

TEST_CASE("backends can be listed, and the log caught") {
    CHECK(par::version() == par_version());
    CHECK(par::backend_names().back() == "builtin");
    CHECK(par::plugin_folders().front() == PAR_TEST_PLUGINS "/devices");
    CHECK(par::describe_backend("cpp").reason == nullptr);
    CHECK_CONTAINS(failure_of([] { par::describe_backend("nowhere"); }), "nowhere");

    std::string log;
    {
        const par::log_sink sink([&](par_log_level /*level*/, std::string_view line) {
            log += line;
            throw Thrown{1};
        });
        par::set_log_level(PAR_LOG_DEBUG);
        par::reduce(par::seq, Ints{1});
        par::set_log_level(PAR_LOG_WARN);
    }
    CHECK_CONTAINS(log, "par_reduce of 1 i32 on builtin");
}

TEST_CASE("the newest live sink gets the log, in whatever order and on whatever thread sinks end") {
    const LogLines debug(PAR_LOG_DEBUG);
    std::array<size_t, 3> endings{0, 1, 2};
    do {
        std::array<size_t, 3> lines{};
        std::array<std::optional<Sink>, 3> sinks;
        for (size_t k = 0; k < sinks.size(); ++k) sinks[k].emplace(CountLines{&lines[k]});
        for (const size_t ending : endings) {
            const size_t newest = sinks[2] ? 2 : sinks[1] ? 1 : 0;
            lines = {};
            log_a_call();
            CAPTURE(endings, ending, lines);
            for (size_t k = 0; k < sinks.size(); ++k) CHECK((lines[k] != 0) == (k == newest));
            std::thread([&] { sinks[ending].reset(); }).join();
        }
    } while (std::ranges::next_permutation(endings).found);
}

TEST_CASE("no line is lost while threads make and destroy sinks") {
    constexpr size_t kRounds = 2000;
    const LogLines debug(PAR_LOG_DEBUG);
    size_t lines = 0;
    const Sink outer({&lines});
    log_a_call();
    lines = 0;
    log_a_call();
    const size_t lines_per_call = std::exchange(lines, 0);
    REQUIRE(lines_per_call > 0);
    std::array<std::thread, 4> threads;
    for (std::thread& thread : threads) {
        thread = std::thread([&] {
            for (size_t round = 0; round < kRounds; ++round) {
                const Sink inner({&lines});
                log_a_call();
            }
        });
    }
    for (std::thread& thread : threads) thread.join();
    log_a_call();
    CHECK(lines == (threads.size() * kRounds + 1) * lines_per_call);
}

TEST_CASE("a child can use sinks though it was forked while another thread was making one") {
    constexpr unsigned kSecondsBeforeAHang = 30;
    const LogLines debug(PAR_LOG_DEBUG);
    const std::jthread maker([](const std::stop_token& stop) {
        size_t lines = 0;
        while (!stop.stop_requested()) const Sink sink({&lines});
    });
    for (int round = 0; round < 20; ++round) {
        REQUIRE(in_child([] {
                    alarm(kSecondsBeforeAHang);
                    size_t lines = 0;
                    const Sink outer({&lines});
                    std::make_unique<Sink>(CountLines{&lines}).reset();
                    log_a_call();
                    return lines != 0 ? "logged" : "silent";
                }) == "logged");
    }
}
