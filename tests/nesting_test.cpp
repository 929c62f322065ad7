// Calls from inside the program's own OpenMP regions and TBB tasks.
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_group.h>

#include <atomic>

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
