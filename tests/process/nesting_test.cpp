// Calls from inside the program's own OpenMP regions and TBB tasks.
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_group.h>

#include <atomic>
#include <thread>

#include "support/catch.h"
#include "support/contexts.h"

namespace {

constexpr int kCalls = 12;

bool sorts_and_scans(const tests::TestContext& context) {
    std::vector<uint64_t> values(200'000);
    for (size_t j = 0; j < values.size(); ++j) values[j] = j * 7919 % values.size();
    const par_array array = tests::view(values);
    bool right = par_sort(context.get(), array, PAR_ASCENDING) == PAR_OK &&
                 par_inclusive_scan(context.get(), array, array, PAR_SUM, nullptr) == PAR_OK &&
                 par_last_backend() == context.backend;
    for (size_t j = 0; j < values.size(); ++j) right = right && values[j] == j * (j + 1) / 2;
    return right;
}

}  // namespace

TEST_CASE("a call from an OpenMP region is right") {
    for (const tests::TestContext& context : tests::contexts_with(3)) {
        int right = 0;
#pragma omp parallel for num_threads(4) reduction(+ : right)
        for (int call = 0; call < kCalls; ++call) right += sorts_and_scans(context) ? 1 : 0;
        CHECK(right == kCalls);
    }
}

TEST_CASE("a call from a TBB task is right, even if the task's group is cancelled") {
    for (const tests::TestContext& context : tests::contexts_with(3)) {
        std::atomic<int> right = 0;
        tbb::parallel_for(0, kCalls, [&](int /*call*/) { right += sorts_and_scans(context) ? 1 : 0; });
        tbb::task_group group;
        group.run_and_wait([&] {
            group.cancel();
            right += sorts_and_scans(context) ? 1 : 0;
        });
        CHECK(right == kCalls + 1);
    }
}

TEST_CASE("a callback that waits for another thread's call does not hang it") {
    for (const tests::TestContext& context : tests::contexts_with(2)) {
        const par_range_fn body = [](void* user, size_t /*first*/, size_t /*count*/) {
            bool right = false;
            std::thread([&] {
                right = sorts_and_scans(*static_cast<const tests::TestContext*>(user));
            }).join();
            return right ? 0 : 1;
        };
        REQUIRE_OK(
            par_parallel_for(context.get(), kCalls, 1, body, const_cast<tests::TestContext*>(&context)));
    }
}

TEST_CASE("a thread that is cancelled in a callback finishes its call first") {
    for (const tests::TestContext& context : tests::contexts_with(2)) {
        struct Call {
            par_context* context;
            pthread_t caller;
            par_status status;
        } call{context.get(), {}, -1};
        const auto make_call = [](void* user) -> void* {
            const par_range_fn cancel_the_caller = [](void* own, size_t /*first*/, size_t /*count*/) {
                const int error = pthread_cancel(static_cast<Call*>(own)->caller);
                pthread_testcancel();
                return error;
            };
            Call& own = *static_cast<Call*>(user);
            own.caller = pthread_self();
            own.status = par_parallel_for(own.context, 100, 1, cancel_the_caller, user);
            pthread_testcancel();
            return nullptr;
        };
        pthread_t thread{};
        void* result = nullptr;
        REQUIRE(pthread_create(&thread, nullptr, make_call, &call) == 0);
        pthread_join(thread, &result);
        CHECK(call.status == PAR_OK);
        CHECK(result != nullptr);
    }
}

TEST_CASE("more workers than there are counters share a call, and each is seen to start") {
    const par_options options{
        .struct_size = sizeof options, .backend = "threads", .threads = 70, .strict = PAR_ON};
    par_context* context = nullptr;
    REQUIRE_OK(par_context_create(&options, &context));
    const std::unique_ptr<par_context, void (*)(par_context*)> owner(context, par_context_destroy);
    std::vector<uint64_t> values(3'000'001, 1);
    const par_array array = tests::view(values);
    REQUIRE_OK(par_inclusive_scan(context, array, array, PAR_SUM, nullptr));
    uint64_t total = 0;
    REQUIRE_OK(par_reduce(context, array, tests::view_one(total), PAR_SUM, nullptr));
    CHECK(total == values.size() * (values.size() + 1) / 2);
}
