// The catalogue in an asynchronous context, where bad data is found only after the call has returned.
#include <atomic>
#include <thread>

#include "support/log_lines.h"
#include "support/on_device.h"

using namespace conformance;
using namespace tests;

namespace {

Context queueing() {
    return create_context(
        {.backend = "testdev", .host_backend = "builtin", .strict = PAR_ON, .asynchronous = PAR_ON});
}

}  // namespace

TEST_CASE("a call that returns no count is only queued, and copies nothing back") {
    const DeviceControl& control = fresh_control();
    const Context context = queueing();
    const OnDevice keys(context, {5, 5, 1, 7});
    const OnDevice offsets(context, {0, 1, 4});
    const OnDevice out(context, {0, 0, 0, 0});
    const par_array two = par_slice(out.array, 0, 2);
    const LogLines log(PAR_LOG_DEBUG);
    const auto is_queued = [&](par_status status) { return status == PAR_OK && control.has_queued_work; };

    CHECK(is_queued(par_gather(context.get(), keys.array, par_slice(offsets.array, 0, 2), two)));
    CHECK(is_queued(par_segmented_reduce(context.get(), keys.array, offsets.array, two, PAR_SUM, nullptr)));
    CHECK(is_queued(par_histogram_edges(context.get(), keys.array, offsets.array, two)));
    CHECK(is_queued(par_top_k(context.get(), keys.array, {}, two, PAR_ASCENDING)));
    CHECK(is_queued(par_segmented_sort(context.get(), keys.array, offsets.array, PAR_DESCENDING)));
    CHECK(is_queued(
        par_inclusive_scan_by_key(context.get(), keys.array, keys.array, out.array, PAR_SUM, nullptr)));
    for (const std::string& line : log.lines) CHECK(line.find("to the host") == std::string::npos);
    REQUIRE_OK(par_wait(context.get()));
    CHECK(keys.read() == Numbers{5, 7, 5, 1});
    CHECK(out.read() == Numbers{5, 7, 5, 1});

    size_t count = 0;
    REQUIRE_OK(par_unique(context.get(), keys.array, out.array, &count));
    CHECK((count == 4 && !control.has_queued_work));
}

TEST_CASE("the first bad index of many queued calls is reported once, at the next wait") {
    fresh_control();
    const Context context = queueing();
    const OnDevice in(context, {10, 20});
    const OnDevice good(context, {1, 0});
    const OnDevice bad(context, {0, 2});
    const OnDevice out(context, {0, 0});
    // More than the context keeps unread.
    const size_t before = GENERATE(0, 1500);
    const size_t after = GENERATE(0, 1500);
    for (size_t call = 0; call < before; ++call)
        REQUIRE_OK(par_gather(context.get(), in.array, good.array, out.array));
    REQUIRE_OK(par_scatter(context.get(), in.array, bad.array, out.array));
    REQUIRE_OK(par_gather(context.get(), in.array, in.array, out.array));
    for (size_t call = 0; call < after; ++call)
        REQUIRE_OK(par_gather(context.get(), in.array, good.array, out.array));

    CHECK(par_wait(context.get()) == PAR_ERROR_INDEX);
    CHECK(std::string(par_last_error()) ==
          "par_wait: a queued par_scatter failed: indices[1] is out of range: out has 2 elements");
    REQUIRE_OK(par_wait(context.get()));
}

TEST_CASE("a queued call with a bad index or offset leaves what it updates as it was") {
    fresh_control();
    const Context context = queueing();
    const OnDevice in(context, {7, 8, 9});
    const OnDevice indices(context, {0, 1, 3});
    const OnDevice offsets(context, {0, 2, 4});
    const OnDevice data(context, {3, 2, 1});
    const auto check_kept = [&](par_status queued) {
        REQUIRE_OK(queued);
        CHECK(par_wait(context.get()) == PAR_ERROR_INDEX);
        CHECK(data.read() == Numbers{3, 2, 1});
    };
    check_kept(par_scatter(context.get(), in.array, indices.array, data.array));
    check_kept(par_scatter_unique(context.get(), in.array, indices.array, data.array));
    check_kept(
        par_segmented_inclusive_scan(context.get(), data.array, offsets.array, data.array, PAR_SUM, nullptr));
    check_kept(par_segmented_sort(context.get(), data.array, offsets.array, PAR_ASCENDING));
}

TEST_CASE("a copy to the host does not hand over the result of a call whose offsets were bad") {
    fresh_control();
    const Context context = queueing();
    const OnDevice in(context, {1, 2, 3});
    const OnDevice offsets(context, {0, 3, 2});
    const OnDevice out(context, {0, 0});
    REQUIRE_OK(par_segmented_reduce(context.get(), in.array, offsets.array, out.array, PAR_SUM, nullptr));
    const Numbers totals(2);
    CHECK(par_copy(context.get(), out.array, view(totals)) == PAR_ERROR_INDEX);
    CHECK_CONTAINS(par_last_error(), "offsets[2]");
}

TEST_CASE("threads that share a context lose no verdict, and one that is never read leaks nothing") {
    const DeviceControl& control = fresh_control();
    const Context owner = queueing();
    const OnDevice in(owner, {10, 20});
    const OnDevice good(owner, {1, 0});
    const OnDevice out(owner, {0, 0});
    const size_t allocations = control.live_allocations;

    Context context = queueing();
    std::atomic<int> faults = 0;
    const auto work = [&](int bad_call) {
        for (int call = 0; call < 200; ++call) {
            par_gather(context.get(), in.array, call == bad_call ? in.array : good.array, out.array);
            if (call % 3 == 0 && par_wait(context.get()) == PAR_ERROR_INDEX) ++faults;
        }
    };
    std::thread other(work, -1);
    work(100);
    other.join();
    CHECK(faults == 1);

    REQUIRE_OK(par_gather(context.get(), in.array, in.array, out.array));
    context.reset();
    CHECK(control.live_allocations == allocations);
}

TEST_CASE("bad data is an error, not a reason to fall back") {
    fresh_control();
    const Context context =
        create_context({.backend = "testdev", .host_backend = "builtin", .strict = PAR_OFF});
    const Numbers in{10, 20};
    const Numbers out{1, 2};
    const LogLines log;
    CHECK(par_scatter(context.get(), view(in), view(in), view(out)) == PAR_ERROR_INDEX);
    CHECK(out == Numbers{1, 2});
    CHECK(log.lines.empty());
}
