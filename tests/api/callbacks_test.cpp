#include <algorithm>
#include <atomic>
#include <chrono>
#include <mutex>
#include <numeric>
#include <set>
#include <stdexcept>
#include <thread>

#include "conformance/patterns.h"
#include "par/inspect.h"
#include "support/catch.h"
#include "support/contexts.h"

using conformance::own;
using tests::view;
using tests::view_one;

namespace {

template <class Body>
par_status parallel_for(par_context* context, size_t size, size_t grain, Body body) {
    return par_parallel_for(
        context, size, grain,
        [](void* user, size_t first, size_t count) -> int32_t {
            return (*static_cast<Body*>(user))(first, count);
        },
        &body);
}

template <class Less>
par_status sort_by(par_context* context, std::vector<uint32_t>& values, Less less) {
    const par_less_fn compare = [](void* user, const void* a, const void* b) -> int32_t {
        return (*static_cast<Less*>(user))(*static_cast<const uint32_t*>(a),
                                           *static_cast<const uint32_t*>(b));
    };
    return par_sort_by_comparison(context, view(values), compare, &less);
}

int32_t fail_at_minus_one(void* /*user*/, void* /*total*/, const void* in, void* /*out*/, size_t count) {
    const auto* values = static_cast<const int32_t*>(in);
    return std::find(values, values + count, -1) == values + count ? 0 : 42;
}

int32_t throw_after_the_start(void* /*user*/, const void* const* /*in*/, void* /*out*/, size_t first,
                              size_t /*count*/) {
    if (first > 100'000) throw std::runtime_error("the map broke");
    return 0;
}

}  // namespace

TEST_CASE("a parallel-for covers each index once, in ranges of the grain") {
    const size_t size = GENERATE(0, 1, 5, 1000, 100'003);
    const size_t grain = GENERATE(as<size_t>{}, 0, 1, 7, SIZE_MAX);
    for (const tests::TestContext& context : tests::varied_contexts()) {
        std::vector<std::atomic<int>> visits(size);
        REQUIRE_OK(parallel_for(context.get(), size, grain, [&](size_t first, size_t count) {
            for (size_t j = first; j < first + count; ++j) ++visits.at(j);
            return count != 0 && (grain == 0 || count == std::min(grain, size - first)) ? 0 : 1;
        }));
        CHECK(std::ranges::all_of(visits, [](const auto& count) { return count == 1; }));
        CHECK(par_last_backend() == context.backend);
    }
}

TEST_CASE("tbb and omp really run on several threads, and cpp on the caller's") {
    if (tests::describe(nullptr).threads < 2) SKIP_TEST("there is only one CPU, or only the cpp backend");
    for (const tests::TestContext& context : tests::contexts_with(2)) {
        std::mutex lock;
        std::set<std::thread::id> threads{std::this_thread::get_id()};
        const size_t wanted = context.backend == "cpp" ? 1 : 2;
        REQUIRE_OK(parallel_for(context.get(), 5000, 1, [&](size_t /*first*/, size_t /*count*/) {
            std::unique_lock guard(lock);
            threads.insert(std::this_thread::get_id());
            const bool waiting = threads.size() < wanted;
            guard.unlock();
            if (waiting) std::this_thread::sleep_for(std::chrono::milliseconds(2));
            return 0;
        }));
        CHECK(threads.size() == wanted);
    }
}

TEST_CASE("a callback that fails or throws ends the call with its cause") {
    par_op* op = nullptr;
    const auto combine = own(par_op_combine_callback(fail_at_minus_one, nullptr, PAR_I32, &op), op);
    const auto map = own(par_op_map_callback(throw_after_the_start, nullptr, nullptr, 0, PAR_I32, &op), op);
    for (const tests::TestContext& context : tests::varied_contexts()) {
        std::vector<int32_t> values(500'000);
        int32_t total = 0;
        values[123'456] = -1;
        CHECK_FAILS(par_reduce(context.get(), view(values), view_one(total), combine.get(), nullptr),
                    PAR_ERROR_CALLBACK, "the combine callback returned 42");
        // Other threads are waiting for the failed chunk's total.
        CHECK_FAILS(par_inclusive_scan(context.get(), view(values), view(values), combine.get(), nullptr),
                    PAR_ERROR_CALLBACK, "returned 42");
        CHECK_FAILS(par_transform(context.get(), nullptr, 0, view(values), map.get()), PAR_ERROR_CALLBACK,
                    "threw an exception: the map broke");
        CHECK_FAILS(
            parallel_for(context.get(), 100, 1, [](size_t first, size_t) { return first == 50 ? -3 : 0; }),
            PAR_ERROR_CALLBACK, "body returned -3");
        CHECK_FAILS(parallel_for(context.get(), 100, 1, [](size_t, size_t) -> int { throw 1; }),
                    PAR_ERROR_CALLBACK, "body threw an exception");
    }
}

TEST_CASE("a comparison that fails, throws or makes no sense leaves a permutation") {
    const auto input = tests::values_of<uint32_t>(
        generate(PAR_U32, GENERATE(100, 50'001), conformance::Pattern::kRandomBits, 1));
    std::vector<uint32_t> sorted = input;
    std::ranges::sort(sorted);
    for (const tests::TestContext& context : tests::varied_contexts()) {
        std::vector<uint32_t> values;
        const auto check_permutation = [&] {
            std::ranges::sort(values);
            CHECK((values == sorted));
        };
        for (const size_t good_calls : {size_t{0}, input.size(), 5 * input.size()}) {
            std::atomic<size_t> calls = 0;
            const auto failing = [&](uint32_t a, uint32_t b) {
                return calls++ == good_calls ? -7 : int{a < b};
            };
            CHECK_FAILS(sort_by(context.get(), values = input, failing), PAR_ERROR_CALLBACK,
                        "the comparison returned -7");
            check_permutation();
        }
        const auto throwing = [](uint32_t a, uint32_t b) {
            return a % 16 == 0 ? throw std::runtime_error("no order") : int{a < b};
        };
        CHECK_FAILS(sort_by(context.get(), values = input, throwing), PAR_ERROR_CALLBACK, "no order");
        check_permutation();
        REQUIRE_OK(sort_by(context.get(), values = input,
                           [](uint32_t a, uint32_t b) { return static_cast<int>((a * 31 + b) >> 7 & 1); }));
        check_permutation();
        REQUIRE_OK(sort_by(context.get(), values = input, [](uint32_t, uint32_t) { return 1; }));
        check_permutation();
    }
}

TEST_CASE("a callback may call libpar") {
    for (const tests::TestContext& context : tests::contexts_with(4)) {
        std::vector<int64_t> expected(200'000);
        std::iota(expected.begin(), expected.end(), 1);
        REQUIRE_OK(parallel_for(context.get(), 16, 1, [&](size_t /*first*/, size_t /*count*/) {
            const std::vector<int64_t> values(expected.size(), 1);
            return par_inclusive_scan(context.get(), view(values), view(values), PAR_SUM, nullptr) ==
                               PAR_OK &&
                           values == expected
                       ? 0
                       : 1;
        }));
    }
}

TEST_CASE("callbacks are held to their declared types") {
    par_op* op = nullptr;
    const par_type type = PAR_I32;
    const par_type no_type = 0;
    CHECK_REJECTED(par_op_map_callback(nullptr, nullptr, &type, 1, type, &op), "map is NULL");
    CHECK_REJECTED(par_op_map_callback(throw_after_the_start, nullptr, nullptr, 1, type, &op),
                   "in_types is NULL");
    CHECK_REJECTED(par_op_map_callback(throw_after_the_start, nullptr, &no_type, 1, type, &op),
                   "in_types[0] has the unknown type 0");
    CHECK_REJECTED(par_op_combine_callback(nullptr, nullptr, type, &op), "combine is NULL");

    const auto map = own(par_op_map_callback(throw_after_the_start, nullptr, &type, 1, type, &op), op);
    const auto combine = own(par_op_combine_callback(fail_at_minus_one, nullptr, type, &op), op);
    const std::vector<int32_t> ints(2);
    const std::vector<float> floats(2);
    const std::array in{view(ints), view(floats)};
    CHECK_REJECTED(par_transform(nullptr, &in[1], 1, in[0], map.get()), "in[0] is f32, but op takes i32");
    CHECK_REJECTED(par_transform(nullptr, in.data(), 2, in[0], map.get()),
                   "op takes 1 input, but is given 2");
    CHECK_REJECTED(par_transform(nullptr, in.data(), 1, par_field(in[1], 0, PAR_RECORD(4)), map.get()),
                   "cannot be converted");
    CHECK_REJECTED(par_transform(nullptr, in.data(), 1, in[0], combine.get()), "op is a combine callback");
    CHECK_REJECTED(par_inclusive_scan(nullptr, in[0], in[0], map.get(), nullptr), "op is a map callback");
    CHECK_REJECTED(par_inclusive_scan(nullptr, in[0], in[1], combine.get(), nullptr),
                   "op combines i32, but out is f32");
    CHECK_REJECTED(par_op_bind(map.get(), in.data(), 0, &op), "op is not an expression");
}

TEST_CASE("an exclusive scan never combines its last element") {
    par_op* op = nullptr;
    const auto combine = own(par_op_combine_callback(fail_at_minus_one, nullptr, PAR_I32, &op), op);
    std::vector<int32_t> values(GENERATE(1, 2, 1025, 100'000));
    values.back() = -1;
    const int32_t zero = 0;
    REQUIRE_OK(par_exclusive_scan(nullptr, view(values), view(values), combine.get(), &zero));
}

TEST_CASE("the totals of a callback's leaves are combined as an expression's elements are") {
    // It is not associative, so its result shows how the operands were grouped.
    const par_combine_fn hash = [](void* /*user*/, void* total, const void* in, void* out, size_t count) {
        auto& running = *static_cast<uint64_t*>(total);
        for (size_t j = 0; j < count; ++j) {
            running = (running ^ running >> 7) * 3 + static_cast<const uint64_t*>(in)[j];
            if (out != nullptr) static_cast<uint64_t*>(out)[j] = running;
        }
        return 0;
    };
    par_op* op = nullptr;
    const auto callback = own(par_op_combine_callback(hash, nullptr, PAR_U64, &op), op);
    const auto expression =
        own(par_op_assume_associative(conformance::parse("(a, b) => (a ^ (a >> 7)) * 3 + b").get(), &op), op);
    const uint64_t init = 5;
    std::vector<uint64_t> totals(GENERATE(1, 2, 7, 45));
    par_fold_info info{.struct_size = sizeof info};
    REQUIRE_OK(par_fold_describe(view(totals), view(totals), callback.get(), &init, 0, &info));
    const size_t leaf = info.leaf_size;
    REQUIRE(leaf == 8192);

    const conformance::Column numbers =
        conformance::generate(PAR_U64, totals.size() * leaf - 3, conformance::Pattern::kRandomBits, 1);
    const auto leaf_of = [&](par_array array, size_t k) {
        return par_slice(array, k * leaf, std::min(leaf, array.size - k * leaf));
    };
    for (size_t k = 0; k < totals.size(); ++k)
        REQUIRE_OK(
            par_reduce(nullptr, leaf_of(view(numbers), k), view_one(totals[k]), callback.get(), nullptr));
    uint64_t expected_total = 0;
    REQUIRE_OK(par_reduce(nullptr, view(totals), view_one(expected_total), expression.get(), &init));
    REQUIRE_OK(par_exclusive_scan(nullptr, view(totals), view(totals), expression.get(), &init));
    std::vector<uint64_t> expected(numbers.size);
    for (size_t k = 0; k < totals.size(); ++k) {
        const par_array in = leaf_of(view(numbers), k);
        hash(nullptr, &totals[k], in.data, leaf_of(view(expected), k).data, in.size);
    }

    for (const tests::TestContext& context : tests::varied_contexts()) {
        uint64_t total = 0;
        REQUIRE_OK(par_reduce(context.get(), view(numbers), view_one(total), callback.get(), &init));
        CHECK(total == expected_total);
        std::vector<uint64_t> prefixes(numbers.size);
        REQUIRE_OK(par_inclusive_scan(context.get(), view(numbers), view(prefixes), callback.get(), &init));
        CHECK((prefixes == expected));
    }
}
