// For ThreadSanitizer, which understands the plain threads of the example pool, but not oneTBB's or OpenMP's.
// Each case is a child, so that it is the first to use libpar.
#include <barrier>
#include <thread>

#include "support/catch.h"
#include "support/contexts.h"
#include "support/process.h"
#include "support/sampled_checks.h"

using namespace conformance;

namespace {

constexpr size_t kThreads = 6;

// Starts them together, and returns all their complaints.
std::string race(const std::function<std::string(size_t thread)>& work) {
    std::barrier start(kThreads);
    std::array<std::string, kThreads> complaints;
    {
        std::vector<std::jthread> threads;
        threads.reserve(kThreads);
        for (size_t index = 0; index < kThreads; ++index) {
            threads.emplace_back([&, index] {
                start.arrive_and_wait();
                complaints[index] = work(index);
            });
        }
    }
    std::string all;
    for (const std::string& complaint : complaints) all += complaint;
    return all;
}

std::string do_a_job(par_context* context) {
    const std::vector<uint32_t> keys(70'000);
    const par_array array = tests::view(keys);
    const Operator shuffle = parse("(n) => i * 7919 % n", {Column::of<size_t>({keys.size()})});
    require_ok(par_transform(context, nullptr, 0, array, shuffle.get()));
    require_ok(par_sort(context, array, PAR_ASCENDING));
    require_ok(par_inclusive_scan(context, array, array, PAR_SUM, nullptr));
    require_ok(par_trim(context));
    for (size_t j = 0; j < keys.size(); ++j) {
        if (keys[j] != j * (j + 1) / 2) return "a wrong result. ";
    }
    return par_last_backend() == std::string("pool") ? "" : "not on the pool. ";
}

void meddle() {
    par_set_log_sink([](void* /*user*/, par_log_level /*level*/, const char* /*message*/) {}, nullptr);
    require_ok(par_set_log_level(PAR_LOG_DEBUG));
    describe_backend("pool");
    describe_backend("cpp");
    par_array array{};
    require_ok(par_alloc(nullptr, 1000, PAR_U8, &array));
    require_ok(par_free(nullptr, array));
}

std::string complaint_about(const Check& check, const Trial& trial, const Subject& subject) {
    const Verdict verdict = judge(trial, subject);
    return verdict.kind == Verdict::Kind::kPassed ? "" : check.description + ": " + verdict.why + '\n';
}

}  // namespace

TEST_CASE("threads race to be the first on the default context, on a shared one, and on their own") {
    for (int round = 0; round < 12; ++round) {
        const std::string complaints = tests::in_child([round] {
            const Context shared = round % 3 == 1 ? create_context({}) : nullptr;
            return race([&](size_t thread) {
                if (thread == 0) meddle();
                return do_a_job((round % 3 == 2 ? create_context({}) : shared).get());
            });
        });
        CAPTURE(round, complaints);
        CHECK(complaints.empty());
    }
}

TEST_CASE("each family is right on libpar's own threads, and when threads share its context and operators") {
    for (const Family& family : kFamilies) {
        // One of them forks, and the race above covers the others' threads.
        if (family.name == std::string("contracts")) continue;
        const std::string complaints = tests::in_child([&] {
            const Subject subject({.backend = "threads", .threads = 4});
            std::string all;
            size_t judged = 0;
            for (const Check& check : tests::sampled_checks(family, 8, 30'000, 400'000)) {
                all += complaint_about(check, check.make(check.size), subject);
                ++judged;
            }
            for (const Check& check : tests::sampled_checks(family, 8, 1, 10'000)) {
                const Trial trial = check.make(check.size);
                all += race([&](size_t /*thread*/) { return complaint_about(check, trial, subject); });
                ++judged;
            }
            return judged > 8 ? all : "it has too few checks";
        });
        CAPTURE(family.name, complaints);
        CHECK(complaints.empty());
    }
}

TEST_CASE("threads share a partitioned scatter and a group-by") {
    const std::string complaints = tests::in_child([]() -> std::string {
        // A scatter is partitioned on more than four threads, into more than 1 MiB.
        constexpr size_t kSize = 400'000;
        constexpr size_t kGroups = 100;
        const Context context = create_context({.backend = "threads", .threads = kThreads});
        std::vector<uint32_t> values(kSize);
        std::vector<uint32_t> places(kSize);
        std::vector<uint32_t> groups(kSize);
        std::vector<uint32_t> scattered(kSize);
        std::vector<double> sums(kGroups);
        for (size_t j = 0; j < kSize; ++j) {
            values[j] = static_cast<uint32_t>(j);
            // Each even place comes twice.
            places[j] = static_cast<uint32_t>(j * 7918 % kSize);
            groups[j] = static_cast<uint32_t>(j % kGroups);
            scattered[places[j]] = values[j];
            sums[groups[j]] += values[j];
        }
        const std::vector<uint32_t> out(kSize);
        require_ok(par_scatter(context.get(), tests::view(values), tests::view(places), tests::view(out)));
        if (out != scattered) return "a wrong scatter";
        const std::vector<double> totals(kGroups);
        require_ok(par_scatter_reduce(context.get(), tests::view(values), tests::view(groups), {},
                                      tests::view(totals), PAR_SUM, 0));
        return totals == sums ? "" : "wrong sums";
    });
    CAPTURE(complaints);
    CHECK(complaints.empty());
}
