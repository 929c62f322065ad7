// Each argument of each call is replaced in turn by views, good and bad.
#include "api/view_fixtures.h"
#include "support/catch.h"

using namespace tests;
using conformance::Operator;
using conformance::parse;

namespace {

struct Call {
    std::string name;
    std::vector<std::pair<std::string, size_t>> parameters;  // Each has its name and a good size.
    std::function<par_status(const par_array* a)> make;
};

std::vector<Call> all_calls() {
    using A = const par_array*;
    constexpr par_order kUp = PAR_ASCENDING;
    static const Operator test = parse("(x) => x > 2");
    static const std::array<size_t, 2> grid{2, 4};
    static size_t count = 0;
    static int32_t answer = 0;
    // It is long enough for any tuple of the cases.
    static const std::array<int64_t, 4> value{1, 2, 3, 4};
    return {
        {"par_transform",
         {{"in[0]", 8}, {"out", 8}},
         [](A a) { return par_transform(nullptr, a, 1, a[1], test.get()); }},
        {"par_transform_shaped",
         {{"in[0]", 8}, {"out", 8}},
         [](A a) {
             return par_transform_shaped(nullptr, grid.data(), 2, PAR_LAYOUT_RIGHT, a, 1, a[1], test.get());
         }},
        {"par_adjacent_difference",
         {{"in", 8}, {"out", 8}},
         [](A a) { return par_adjacent_difference(nullptr, a[0], a[1], nullptr); }},
        {"par_copy", {{"in", 8}, {"out", 8}}, [](A a) { return par_copy(nullptr, a[0], a[1]); }},
        {"par_fill", {{"out", 8}}, [](A a) { return par_fill(nullptr, a[0], value.data()); }},
        {"par_sequence",
         {{"out", 8}},
         [](A a) { return par_sequence(nullptr, a[0], value.data(), nullptr); }},
        {"par_gather",
         {{"in", 8}, {"indices", 8}, {"out", 8}},
         [](A a) { return par_gather(nullptr, a[0], a[1], a[2]); }},
        {"par_scatter",
         {{"in", 8}, {"indices", 8}, {"out", 8}},
         [](A a) { return par_scatter(nullptr, a[0], a[1], a[2]); }},
        {"par_scatter_if",
         {{"in", 8}, {"indices", 8}, {"mask", 8}, {"out", 8}},
         [](A a) { return par_scatter_if(nullptr, a[0], a[1], a[2], a[3]); }},
        {"par_scatter_reduce",
         {{"in", 8}, {"indices", 8}, {"mask", 8}, {"out", 8}},
         [](A a) { return par_scatter_reduce(nullptr, a[0], a[1], a[2], a[3], PAR_SUM, 0); }},
        {"par_histogram_even",
         {{"in", 8}, {"counts", 3}},
         [](A a) { return par_histogram_even(nullptr, a[0], 0, 8, a[1]); }},
        {"par_histogram_edges",
         {{"in", 8}, {"edges", 4}, {"counts", 3}},
         [](A a) { return par_histogram_edges(nullptr, a[0], a[1], a[2]); }},
        {"par_weighted_histogram_even",
         {{"in", 8}, {"weights", 8}, {"sums", 3}},
         [](A a) { return par_weighted_histogram_even(nullptr, a[0], a[1], 0, 8, a[2]); }},
        {"par_weighted_histogram_edges",
         {{"in", 8}, {"weights", 8}, {"edges", 4}, {"sums", 3}},
         [](A a) { return par_weighted_histogram_edges(nullptr, a[0], a[1], a[2], a[3]); }},
        {"par_reduce",
         {{"in", 8}, {"out", 1}},
         [](A a) { return par_reduce(nullptr, a[0], a[1], PAR_SUM, value.data()); }},
        {"par_transform_reduce",
         {{"in[0]", 8}, {"out", 1}},
         [](A a) { return par_transform_reduce(nullptr, 8, a, 1, a[1], test.get(), PAR_SUM, nullptr); }},
        {"par_exclusive_scan",
         {{"in", 8}, {"out", 8}},
         [](A a) { return par_exclusive_scan(nullptr, a[0], a[1], PAR_SUM, nullptr); }},
        {"par_inclusive_scan_by_key",
         {{"keys", 8}, {"values", 8}, {"out", 8}},
         [](A a) { return par_inclusive_scan_by_key(nullptr, a[0], a[1], a[2], PAR_SUM, nullptr); }},
        {"par_reduce_by_key",
         {{"keys", 8}, {"values", 8}, {"keys_out", 8}, {"values_out", 8}},
         [](A a) { return par_reduce_by_key(nullptr, a[0], a[1], a[2], a[3], PAR_SUM, &count); }},
        {"par_run_length_encode",
         {{"keys", 8}, {"keys_out", 8}, {"lengths_out", 8}},
         [](A a) { return par_run_length_encode(nullptr, a[0], a[1], a[2], &count); }},
        {"par_segmented_reduce",
         {{"in", 8}, {"offsets", 4}, {"out", 3}},
         [](A a) { return par_segmented_reduce(nullptr, a[0], a[1], a[2], PAR_SUM, nullptr); }},
        {"par_segmented_inclusive_scan",
         {{"in", 8}, {"offsets", 4}, {"out", 8}},
         [](A a) { return par_segmented_inclusive_scan(nullptr, a[0], a[1], a[2], PAR_SUM, nullptr); }},
        {"par_argmin", {{"in", 8}, {"out", 1}}, [](A a) { return par_argmin(nullptr, a[0], a[1]); }},
        {"par_segmented_argmax",
         {{"in", 8}, {"offsets", 4}, {"out", 3}},
         [](A a) { return par_segmented_argmax(nullptr, a[0], a[1], a[2]); }},
        {"par_minmax", {{"in", 8}, {"out", 2}}, [](A a) { return par_minmax(nullptr, a[0], a[1]); }},
        {"par_copy_if",
         {{"in", 8}, {"tested[0]", 8}, {"out", 8}},
         [](A a) { return par_copy_if(nullptr, a[0], a + 1, 1, a[2], test.get(), &count); }},
        {"par_remove_if",
         {{"in", 8}, {"tested[0]", 8}, {"out", 8}},
         [](A a) { return par_remove_if(nullptr, a[0], a + 1, 1, a[2], test.get(), &count); }},
        {"par_partition",
         {{"in", 8}, {"tested[0]", 8}, {"out", 8}},
         [](A a) { return par_partition(nullptr, a[0], a + 1, 1, a[2], test.get(), &count); }},
        {"par_unique",
         {{"keys", 8}, {"out", 8}},
         [](A a) { return par_unique(nullptr, a[0], a[1], &count); }},
        {"par_unique_by_key",
         {{"keys", 8}, {"values", 8}, {"keys_out", 8}, {"values_out", 8}},
         [](A a) { return par_unique_by_key(nullptr, a[0], a[1], a[2], a[3], &count); }},
        {"par_find_if", {{"in", 8}}, [](A a) { return par_find_if(nullptr, a[0], test.get(), &count); }},
        {"par_all_of", {{"in", 8}}, [](A a) { return par_all_of(nullptr, a[0], nullptr, &answer); }},
        {"par_is_sorted", {{"keys", 8}}, [](A a) { return par_is_sorted(nullptr, a[0], kUp, &answer); }},
        {"par_sort", {{"keys", 8}}, [](A a) { return par_sort(nullptr, a[0], PAR_DESCENDING); }},
        {"par_sort_by_key",
         {{"keys", 8}, {"values", 8}},
         [](A a) { return par_sort_by_key(nullptr, a[0], a[1], PAR_DESCENDING); }},
        {"par_segmented_sort",
         {{"keys", 8}, {"offsets", 4}},
         [](A a) { return par_segmented_sort(nullptr, a[0], a[1], PAR_DESCENDING); }},
        {"par_sort_by_comparison",
         {{"records", 8}},
         [](A a) { return par_sort_by_comparison(nullptr, a[0], never_less, nullptr); }},
        {"par_argsort",
         {{"keys", 8}, {"indices", 8}},
         [](A a) { return par_argsort(nullptr, a[0], a[1], kUp); }},
        {"par_segmented_argsort",
         {{"keys", 8}, {"offsets", 4}, {"indices", 8}},
         [](A a) { return par_segmented_argsort(nullptr, a[0], a[1], a[2], kUp); }},
        {"par_top_k",
         {{"keys", 8}, {"keys_out", 3}, {"indices_out", 3}},
         [](A a) { return par_top_k(nullptr, a[0], a[1], a[2], kUp); }},
        {"par_segmented_top_k",
         {{"keys", 8}, {"offsets", 4}, {"keys_out", 6}, {"indices_out", 6}},
         [](A a) { return par_segmented_top_k(nullptr, a[0], a[1], a[2], a[3], kUp); }},
        {"par_lower_bound",
         {{"sorted", 8}, {"needles", 5}, {"out", 5}},
         [](A a) { return par_lower_bound(nullptr, a[0], a[1], a[2], kUp); }},
        {"par_binary_search",
         {{"sorted", 8}, {"needles", 5}, {"out", 5}},
         [](A a) { return par_binary_search(nullptr, a[0], a[1], a[2], kUp); }},
        {"par_merge",
         {{"a", 3}, {"b", 5}, {"out", 8}},
         [](A a) { return par_merge(nullptr, a[0], a[1], a[2], kUp); }},
        {"par_merge_by_key",
         {{"a_keys", 3}, {"a_values", 3}, {"b_keys", 5}, {"b_values", 5}, {"keys_out", 8}, {"values_out", 8}},
         [](A a) { return par_merge_by_key(nullptr, a[0], a[1], a[2], a[3], a[4], a[5], kUp); }},
        {"par_set_union",
         {{"a", 3}, {"b", 5}, {"out", 8}},
         [](A a) { return par_set_union(nullptr, a[0], a[1], a[2], kUp, &count); }},
        {"par_set_intersection",
         {{"a", 3}, {"b", 5}, {"out", 8}},
         [](A a) { return par_set_intersection(nullptr, a[0], a[1], a[2], kUp, &count); }},
        {"par_set_symmetric_difference",
         {{"a", 3}, {"b", 5}, {"out", 8}},
         [](A a) { return par_set_symmetric_difference(nullptr, a[0], a[1], a[2], kUp, &count); }},
    };
}

// Gives what stands in for a good array.
using Replace = std::function<par_array(Memory& memory, par_array good)>;

struct Outcome {
    par_status status;
    std::string message;
    bool is_unchanged;
};

// The k-th argument is replaced by replacements[k], unless that is empty.
Outcome outcome_of(const Call& call, const std::vector<Replace>& replacements) {
    Memory memory;
    std::vector<par_array> arrays;
    for (size_t k = 0; k < call.parameters.size(); ++k) {
        const par_array good = memory.counting(call.parameters[k].second);
        arrays.push_back(k < replacements.size() && replacements[k] ? replacements[k](memory, good) : good);
    }
    const par_status status = call.make(arrays.data());
    return {status, status == PAR_OK ? "" : par_last_error(), memory.is_unchanged()};
}

// Each argument of each call is replaced in turn. `part` follows its name in the message.
void check_every_argument(const Replace& replace, par_status status, const std::string& part) {
    for (const Call& call : all_calls()) {
        for (size_t k = 0; k < call.parameters.size(); ++k) {
            std::vector<Replace> replacements(k);
            replacements.push_back(replace);
            const Outcome outcome = outcome_of(call, replacements);
            CAPTURE(call.name, k, outcome.message);
            CHECK(outcome.status == status);
            if (status == PAR_OK) continue;
            CHECK_CONTAINS(outcome.message, call.name + ": " + call.parameters[k].first + part);
            CHECK(outcome.is_unchanged);
        }
    }
}

}  // namespace

TEST_CASE("every argument of every call may be a view") {
    check_every_argument([](Memory& m, par_array good) { return m.zip({good}); }, PAR_OK, "");
    check_every_argument([](Memory& m, par_array good) { return m.permuted(good, m.counting(good.size)); },
                         PAR_OK, "");
}

TEST_CASE("every argument's view is checked") {
    check_every_argument([](Memory&, par_array) { return par_view_array(nullptr); }, PAR_ERROR_ARGUMENT,
                         " is NULL");
    check_every_argument(
        [](Memory& m, par_array good) {
            return m.zip({good, m.counting(9)});
        },
        PAR_ERROR_ARGUMENT, ".columns[1] has 9 elements, but ");
    check_every_argument(
        [](Memory& m, par_array good) {
            return m.zip({m.zip({par_host_array(nullptr, good.size, PAR_I32)})});
        },
        PAR_ERROR_ARGUMENT, ".columns[0].columns[0] has ");
    check_every_argument([](Memory& m, par_array good) { return par_slice(m.zip({good}), 0, 0); },
                         PAR_ERROR_ARGUMENT, " comes from a par_slice");
    check_every_argument(
        [](Memory& m, par_array good) { return m.permuted(good, m.of({.first = 1, .size = good.size})); },
        PAR_ERROR_INDEX, ".indices[");
}

TEST_CASE("no pair of odd arguments crashes a call, or changes data if it is refused") {
    const Operator twice = parse("(x) => (x, x)");
    const Operator zeros = callback(give_zeros);
    const Operator zero_records = callback(give_zeros, PAR_RECORD(4));
    using M = Memory&;
    const std::vector<Replace> oddities{
        {},
        [](M, par_array) { return kDiscard; },
        [](M m, par_array) { return m.zip({kDiscard}); },
        [](M m, par_array) {
            return m.zip({kDiscard, kDiscard});
        },
        [](M m, par_array good) {
            return m.zip({kDiscard, good});
        },
        [](M m, par_array good) { return m.of({.size = good.size}, {kDiscard}); },
        [](M m, par_array good) { return m.permuted(kDiscard, good); },
        [](M m, par_array good) {
            return m.zip({good, m.counting(good.size)});
        },
        [](M m, par_array good) {
            return m.zip({good, m.constant(PAR_ANY_SIZE)});
        },
        [](M m, par_array good) { return m.zip({as(good, PAR_RECORD(4))}); },
        [](M m, par_array good) {
            return m.zip({good, as(m.counting(good.size), PAR_RECORD(3))});
        },
        [](M m, par_array good) { return m.permuted(as(good, PAR_RECORD(4)), m.indices(good.size)); },
        [](M m, par_array good) { return m.permuted(good, m.indices(0)); },
        [](M m, par_array good) { return m.zip({first(good, 0)}); },
        [](M m, par_array) { return m.zip({m.counting(1)}); },
        [](M m, par_array) { return m.indices(0); },
        [](M m, par_array) { return m.indices(PAR_ANY_SIZE); },
        [](M m, par_array good) { return m.constant(good.size); },
        [](M, par_array good) { return as(good, PAR_F16); },
        [](M, par_array good) { return as(good, PAR_BOOL); },
        [&](M m, par_array good) { return m.map({good}, twice.get()); },
        [&](M m, par_array good) { return m.map({good}, zeros.get()); },
        [&](M m, par_array good) { return m.map({good}, zero_records.get()); },
    };
    const auto check = [](const Call& call, const std::vector<Replace>& replacements) {
        const Outcome outcome = outcome_of(call, replacements);
        if (outcome.status == PAR_OK || outcome.status == PAR_ERROR_INDEX ||
            outcome.status == PAR_ERROR_CAPACITY)
            return;
        CAPTURE(outcome.message);
        CHECK(outcome.status == PAR_ERROR_ARGUMENT);
        CHECK(outcome.is_unchanged);
        // A name that is missing leaves two spaces.
        CHECK(outcome.message.find("  ") == std::string::npos);
    };
    for (const Call& call : all_calls()) {
        const size_t width = call.parameters.size();
        for (size_t x = 0; x < oddities.size(); ++x) {
            CAPTURE(call.name, x);
            check(call, std::vector(width, oddities[x]));
            for (size_t pair = 0; pair < width * width; ++pair) {
                const size_t j = pair / width;
                const size_t k = pair % width;
                for (size_t y = 0; j < k && y < oddities.size(); ++y) {
                    CAPTURE(j, k, y);
                    std::vector<Replace> replacements(width);
                    replacements[j] = oddities[x];
                    replacements[k] = oddities[y];
                    check(call, replacements);
                }
            }
        }
    }
}
