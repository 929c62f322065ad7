// Bad input to the catalogue's calls gets a status and a message that names the cause, and changes no data.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "support/catch.h"
#include "support/contexts.h"

using conformance::parse;
using tests::view;

namespace {

// What is asked of an array.
enum Rule : unsigned {
    kOutput = 1,
    kNumbers = 2,
    kIndices = 4,
    kSameType = 8,    // as another argument
    kExactSize = 16,  // given the other arguments
    kRoom = 32,       // for a compacting call's results
    kInPlace = 64,    // an input that the output may be
};

struct Parameter {
    std::string name;
    size_t size;
    unsigned rules;

    bool has(unsigned any_of) const { return (rules & any_of) != 0; }
};

// Good arguments for a call. Each array is i32 and counts from 0, so it will do as indices, offsets or edges.
struct Arguments {
    static constexpr size_t kCapacity = 32;

    explicit Arguments(const std::vector<Parameter>& parameters) : memory(parameters.size() * kCapacity) {
        for (size_t j = 0; j < memory.size(); ++j) memory[j] = static_cast<int32_t>(j % kCapacity);
        for (const Parameter& parameter : parameters)
            arrays.push_back(par_slice(view(memory), arrays.size() * kCapacity, parameter.size));
    }
    Arguments(const Arguments&) = delete;
    Arguments& operator=(const Arguments&) = delete;

    par_array operator[](size_t k) const { return arrays.at(k); }

    std::vector<int32_t> memory;
    std::vector<par_array> arrays;
    conformance::Operator predicate = parse("(x) => x > 2");
    const par_op* map = predicate.get();
    const par_op* combine = PAR_SUM;
    par_order order = PAR_ASCENDING;
    size_t counted = SIZE_MAX;
    size_t* count = &counted;
    int32_t number = 7;
    const void* value = &number;
    double low = 0;
    double high = 8;
    std::array<size_t, 3> grid{2, 4, 1};
    const size_t* extents = grid.data();
    size_t rank = 2;
    par_layout layout = PAR_LAYOUT_RIGHT;
};

using Spoil = std::function<void(Arguments&)>;

struct Call {
    std::string name;
    std::vector<Parameter> parameters;
    par_status (*make)(const Arguments& a);

    // The message, once it is known that the call failed with this status and changed nothing.
    std::string failure(const Spoil& spoil, par_status status = PAR_ERROR_ARGUMENT) const {
        CAPTURE(name);
        Arguments arguments(parameters);
        spoil(arguments);
        const std::vector<int32_t> before = arguments.memory;
        const par_status result = make(arguments);
        std::string message = result == PAR_OK ? "" : par_last_error();
        CAPTURE(message);
        CHECK(result == status);
        CHECK(message.starts_with(name + ": "));
        if (status != PAR_ERROR_INDEX) CHECK(arguments.memory == before);
        return message;
    }
};

const std::vector<Call>& calls() {
    using A = const Arguments&;
    constexpr unsigned kLike = kSameType | kExactSize;
    const Parameter keys{"keys", 8, kNumbers};
    const Parameter numbers{"in", 8, kNumbers};
    const Parameter offsets{"offsets", 4, kIndices};
    const Parameter out{"out", 8, kOutput | kExactSize};
    const Parameter keys_out{"keys_out", 8, kOutput | kSameType | kRoom};
    const Parameter counts{"counts", 3, kOutput | kIndices};
    const std::vector<Parameter> selection{{"in", 8, kInPlace},
                                           {"tested[0]", 8, kExactSize | kInPlace},
                                           {"out", 8, kOutput | kSameType | kRoom}};
    const std::vector<Parameter> keyed_scan{
        {"keys", 8, kNumbers | kInPlace}, {"values", 8, kExactSize | kInPlace}, out};
    const std::vector<Parameter> segmented_scan{{"in", 8, kInPlace}, offsets, out};
    const std::vector<Parameter> search{
        {"sorted", 8, kNumbers}, {"needles", 5, kLike}, {"out", 5, kOutput | kIndices | kExactSize}};
    const std::vector<Parameter> extreme{numbers, {"out", 1, kOutput | kIndices | kExactSize}};
    static const std::vector<Call> all{
        {"par_gather",
         {{"in", 8, 0}, {"indices", 5, kIndices | kExactSize}, {"out", 5, kOutput | kLike}},
         [](A a) { return par_gather(nullptr, a[0], a[1], a[2]); }},
        {"par_scatter",
         {{"in", 5, kExactSize}, {"indices", 5, kIndices | kExactSize}, {"out", 8, kOutput | kSameType}},
         [](A a) { return par_scatter(nullptr, a[0], a[1], a[2]); }},
        {"par_scatter_unique",
         {{"in", 5, kExactSize}, {"indices", 5, kIndices | kExactSize}, {"out", 8, kOutput | kSameType}},
         [](A a) { return par_scatter_unique(nullptr, a[0], a[1], a[2]); }},
        {"par_fill", {{"out", 8, kOutput}}, [](A a) { return par_fill(nullptr, a[0], a.value); }},
        {"par_sequence",
         {{"out", 8, kOutput | kNumbers}},
         [](A a) { return par_sequence(nullptr, a[0], a.value, a.value); }},
        {"par_copy_if", selection,
         [](A a) { return par_copy_if(nullptr, a[0], &a.arrays[1], 1, a[2], a.map, a.count); }},
        {"par_partition", selection,
         [](A a) { return par_partition(nullptr, a[0], &a.arrays[1], 1, a[2], a.map, a.count); }},
        {"par_unique",
         {{"keys", 8, kNumbers | kInPlace}, {"out", 8, kOutput | kSameType | kRoom}},
         [](A a) { return par_unique(nullptr, a[0], a[1], a.count); }},
        {"par_reduce_by_key",
         {keys, {"values", 8, kExactSize}, keys_out, {"values_out", 8, kOutput | kRoom}},
         [](A a) { return par_reduce_by_key(nullptr, a[0], a[1], a[2], a[3], a.combine, a.count); }},
        {"par_run_length_encode",
         {keys, keys_out, {"lengths_out", 8, kOutput | kIndices | kRoom}},
         [](A a) { return par_run_length_encode(nullptr, a[0], a[1], a[2], a.count); }},
        {"par_inclusive_scan_by_key", keyed_scan,
         [](A a) { return par_inclusive_scan_by_key(nullptr, a[0], a[1], a[2], a.combine, a.value); }},
        {"par_exclusive_scan_by_key", keyed_scan,
         [](A a) { return par_exclusive_scan_by_key(nullptr, a[0], a[1], a[2], a.combine, a.value); }},
        {"par_segmented_reduce",
         {{"in", 8, 0}, offsets, {"out", 3, kOutput | kExactSize}},
         [](A a) { return par_segmented_reduce(nullptr, a[0], a[1], a[2], a.combine, a.value); }},
        {"par_segmented_inclusive_scan", segmented_scan,
         [](A a) { return par_segmented_inclusive_scan(nullptr, a[0], a[1], a[2], a.combine, a.value); }},
        {"par_segmented_exclusive_scan", segmented_scan,
         [](A a) { return par_segmented_exclusive_scan(nullptr, a[0], a[1], a[2], a.combine, a.value); }},
        {"par_segmented_sort",
         {{"keys", 8, kOutput | kNumbers}, offsets},
         [](A a) { return par_segmented_sort(nullptr, a[0], a[1], a.order); }},
        {"par_segmented_sort_by_key",
         {{"keys", 8, kOutput | kNumbers}, offsets, {"values", 8, kOutput | kExactSize}},
         [](A a) { return par_segmented_sort_by_key(nullptr, a[0], a[2], a[1], a.order); }},
        {"par_lower_bound", search, [](A a) { return par_lower_bound(nullptr, a[0], a[1], a[2], a.order); }},
        {"par_upper_bound", search, [](A a) { return par_upper_bound(nullptr, a[0], a[1], a[2], a.order); }},
        {"par_merge",
         {{"a", 3, kNumbers | kExactSize}, {"b", 5, kLike}, {"out", 8, kOutput | kLike}},
         [](A a) { return par_merge(nullptr, a[0], a[1], a[2], a.order); }},
        {"par_merge_by_key",
         {{"a_keys", 3, kNumbers | kExactSize},
          {"a_values", 3, kLike},
          {"b_keys", 5, kLike},
          {"b_values", 5, kLike},
          {"keys_out", 8, kOutput | kLike},
          {"values_out", 8, kOutput | kLike}},
         [](A a) { return par_merge_by_key(nullptr, a[0], a[1], a[2], a[3], a[4], a[5], a.order); }},
        {"par_top_k",
         {keys, {"keys_out", 3, kOutput | kLike}, {"indices_out", 3, kOutput | kIndices | kExactSize}},
         [](A a) { return par_top_k(nullptr, a[0], a[1], a[2], a.order); }},
        {"par_argmin", extreme, [](A a) { return par_argmin(nullptr, a[0], a[1]); }},
        {"par_argmax", extreme, [](A a) { return par_argmax(nullptr, a[0], a[1]); }},
        {"par_minmax",
         {numbers, {"out", 2, kOutput | kLike}},
         [](A a) { return par_minmax(nullptr, a[0], a[1]); }},
        {"par_histogram_even",
         {numbers, counts},
         [](A a) { return par_histogram_even(nullptr, a[0], a.low, a.high, a[1]); }},
        {"par_histogram_edges",
         {numbers, {"edges", 4, kLike}, counts},
         [](A a) { return par_histogram_edges(nullptr, a[0], a[1], a[2]); }},
        {"par_transform_shaped",
         {{"in[0]", 8, kExactSize | kInPlace}, out},
         [](A a) {
             return par_transform_shaped(nullptr, a.extents, a.rank, a.layout, a.arrays.data(), 1, a[1],
                                         a.map);
         }},
    };
    return all;
}

const Call& call_named(const std::string& name) {
    const auto found = std::ranges::find(calls(), name, &Call::name);
    REQUIRE(found != calls().end());
    return *found;
}

void check_fails(const std::vector<std::string>& names, const Spoil& spoil, const std::string& part,
                 par_status status = PAR_ERROR_ARGUMENT) {
    for (const std::string& name : names) CHECK_CONTAINS(call_named(name).failure(spoil, status), part);
}

// Calls visit(call, k, parameter) for each array of each call.
void for_each_array(const std::function<void(const Call&, size_t, const Parameter&)>& visit) {
    for (const Call& call : calls()) {
        for (size_t k = 0; k < call.parameters.size(); ++k) {
            CAPTURE(call.name, call.parameters[k].name);
            visit(call, k, call.parameters[k]);
        }
    }
}

const std::vector<std::string> kSelections{"par_copy_if", "par_partition"};
const std::vector<std::string> kExclusiveScans{"par_exclusive_scan_by_key", "par_segmented_exclusive_scan"};
const std::vector<std::string> kSegmented{"par_segmented_reduce", "par_segmented_inclusive_scan",
                                          "par_segmented_exclusive_scan", "par_segmented_sort",
                                          "par_segmented_sort_by_key"};

}  // namespace

TEST_CASE("each call takes the arguments that the other cases spoil") {
    for (const Call& call : calls()) {
        CAPTURE(call.name);
        REQUIRE_OK(call.make(Arguments(call.parameters)));
    }
}

TEST_CASE("every array argument is checked for every fault") {
    const std::vector<std::pair<std::function<void(par_array&)>, std::string>> faults{
        {[](par_array& a) { a.data = static_cast<std::byte*>(a.data) + 1; }, " is misaligned: i32 data"},
        {[](par_array& a) { a.stride = 6; }, " is misaligned: its stride of 6 bytes"},
        {[](par_array& a) { a.type = 0; }, " has the unknown type 0"},
        {[](par_array& a) { a.type = PAR_RECORD(0); }, " is a record of 0 bytes"},
        {[](par_array& a) { a.size = SIZE_MAX / 2; }, " is too large"},
        {[](par_array& a) { a.space = 77; }, " is in space 77"},
        {[](par_array& a) { a = par_slice(a, 1, a.size); }, " comes from a par_slice"},
    };
    for_each_array([&](const Call& call, size_t k, const Parameter& parameter) {
        for (const auto& fault : faults)
            CHECK_CONTAINS(call.failure([&](Arguments& a) { fault.first(a.arrays[k]); }),
                           ": " + parameter.name + fault.second);
        CHECK_CONTAINS(call.failure([&](Arguments& a) {
            a.arrays[k] = {nullptr, 8, 0, PAR_I32, 0};
        }),
                       ": " + parameter.name + " has 8 elements, but its data is NULL");
        if (!parameter.has(kOutput)) return;
        const auto squeeze = [&](Arguments& a) { a.arrays[k] = {a[k].data, 8, 2, PAR_RECORD(4), 0}; };
        CHECK_CONTAINS(call.failure(squeeze), parameter.name + "'s elements overlap each other");
    });
}

TEST_CASE("types must fit") {
    for_each_array([](const Call& call, size_t k, const Parameter& parameter) {
        const auto check_refuses = [&](par_type type, bool with_its_like) {
            const auto retype = [&](Arguments& a) {
                for (size_t other = 0; other < a.arrays.size(); ++other) {
                    if (other == k || (with_its_like && call.parameters[other].has(kSameType)))
                        a.arrays[other].type = type;
                }
            };
            CHECK_CONTAINS(call.failure(retype), parameter.name + " is " + conformance::type_name(type));
        };
        if (parameter.has(kNumbers)) check_refuses(PAR_RECORD(4), true);
        if (parameter.has(kSameType)) check_refuses(PAR_U32, false);
        if (!parameter.has(kIndices)) return;
        for (const par_type type : std::to_array<par_type>({PAR_U16, PAR_F32, PAR_RECORD(4)}))
            check_refuses(type, false);
    });
}

TEST_CASE("sizes must fit") {
    for_each_array([](const Call& call, size_t k, const Parameter& parameter) {
        // A partition needs room for all, which is known before it starts.
        if (parameter.has(kExactSize) || (parameter.has(kRoom) && call.name == "par_partition"))
            CHECK_CONTAINS(call.failure([&](Arguments& a) { --a.arrays[k].size; }),
                           " " + parameter.name + " ");
        if (parameter.has(kExactSize))
            CHECK_CONTAINS(call.failure([&](Arguments& a) { ++a.arrays[k].size; }),
                           " " + parameter.name + " ");
    });
    const auto empty = [](size_t k) { return [=](Arguments& a) { a.arrays[k].size = 0; }; };
    check_fails(kSegmented, empty(1), "offsets is empty");
    check_fails({"par_argmin", "par_argmax"}, empty(0), "in is empty");
    check_fails({"par_histogram_even"}, empty(1), "counts is empty");
    check_fails({"par_histogram_edges"}, empty(2), "counts is empty");
    check_fails(
        {"par_top_k"}, [](Arguments& a) { a.arrays[0].size = 2; },
        "keys_out has 3 elements, but keys has only 2");
}

TEST_CASE("a compacting call needs room only for its results, and else gives their count") {
    for_each_array([](const Call& call, size_t k, const Parameter& parameter) {
        if (!parameter.has(kRoom) || call.name == "par_partition") return;
        const size_t needed = call.name == "par_copy_if" ? 5 : 8;
        Arguments exact(call.parameters);
        exact.arrays[k].size = needed;
        REQUIRE_OK(call.make(exact));
        CHECK(exact.counted == needed);

        Arguments tight(call.parameters);
        tight.arrays[k].size = needed - 1;
        const auto& past_the_end = static_cast<int32_t*>(tight[k].data)[needed - 1] = -1;
        CHECK_FAILS(call.make(tight), PAR_ERROR_CAPACITY,
                    call.name + ": " + parameter.name + " has " + std::to_string(needed - 1) + " elements");
        CHECK(tight.counted == needed);
        CHECK(past_the_end == -1);
    });
}

TEST_CASE("an output overlaps no other array, except to work in place") {
    for_each_array([](const Call& call, size_t k, const Parameter& parameter) {
        for (size_t other = 0; parameter.has(kOutput) && other < call.parameters.size(); ++other) {
            if (other == k) continue;
            const Parameter& victim = call.parameters[other];
            for (const size_t first : {size_t{0}, victim.size - 1}) {
                if (first == 0 && victim.has(kInPlace)) continue;
                const std::string message = call.failure(
                    [&](Arguments& a) { a.arrays[k].data = par_slice(a[other], first, 1).data; });
                for (const std::string& part : {parameter.name, victim.name, std::string(" overlap")})
                    CHECK_CONTAINS(message, part);
            }
        }
    });
}

TEST_CASE("positions and counts must be able to hold the largest") {
    // Rejected before any element is read.
    const auto with_bytes = [](size_t size, const std::vector<size_t>& same_type) {
        return [=](Arguments& a) {
            // Backwards, away from the other arrays.
            a.arrays[0] = {a[0].data, size, -1, PAR_U8, 0};
            for (const size_t k : same_type) a.arrays[k].type = PAR_U8;
        };
    };
    constexpr size_t kTooMany = size_t{1} << 31;
    const std::string index = " is i32, which cannot hold the index 2147483648";
    const std::string count = " is i32, which cannot hold the count 2147483648";
    check_fails({"par_lower_bound", "par_upper_bound"}, with_bytes(kTooMany, {1}), "out" + index);
    check_fails({"par_top_k"}, with_bytes(kTooMany + 1, {1}), "indices_out" + index);
    check_fails({"par_argmin", "par_argmax"}, with_bytes(kTooMany + 1, {}), "out" + index);
    check_fails({"par_histogram_even"}, with_bytes(kTooMany, {}), "counts" + count);
    check_fails({"par_histogram_edges"}, with_bytes(kTooMany, {1}), "counts" + count);
    const auto many_lengths = [&](Arguments& a) {
        with_bytes(kTooMany, {})(a);
        a.arrays[1] = {};
        a.arrays[2].size = kTooMany;
    };
    check_fails({"par_run_length_encode"}, many_lengths, "lengths_out" + count);
}

TEST_CASE("only some outputs may be left out") {
    const auto zero = [](size_t k) { return [=](Arguments& a) { a.arrays[k] = {}; }; };
    check_fails({"par_reduce_by_key"}, zero(3), "values_out has the unknown type 0");
    check_fails({"par_run_length_encode"}, zero(2), "lengths_out has the unknown type 0");
    check_fails({"par_merge_by_key"}, zero(4), "keys_out has the unknown type 0");
    check_fails(
        {"par_top_k"}, [](Arguments& a) { a.arrays[1] = a.arrays[2] = {}; },
        "keys_out and indices_out are both zeroed");
}

TEST_CASE("a count is needed, and is 0 after a failure") {
    for (const char* name :
         {"par_copy_if", "par_partition", "par_unique", "par_reduce_by_key", "par_run_length_encode"}) {
        check_fails(
            {name}, [](Arguments& a) { a.count = nullptr; }, "count is NULL");
        size_t count = 5;
        const auto without_data = [&](Arguments& a) {
            a.count = &count;
            a.arrays[0].data = nullptr;
        };
        check_fails({name}, without_data, "its data is NULL");
        CHECK(count == 0);
    }
}

TEST_CASE("orders, values and ranges must make sense") {
    check_fails(
        {"par_segmented_sort", "par_segmented_sort_by_key", "par_lower_bound", "par_upper_bound", "par_merge",
         "par_merge_by_key", "par_top_k"},
        [](Arguments& a) { a.order = 2; }, "order is 2");
    check_fails(
        {"par_fill"}, [](Arguments& a) { a.value = nullptr; }, "value is NULL");
    const auto check_range = [](double low, double high, const std::string& part) {
        check_fails(
            {"par_histogram_even"}, [=](Arguments& a) { std::tie(a.low, a.high) = std::pair(low, high); },
            part);
    };
    check_range(NAN, 1, "low is not finite");
    check_range(0, INFINITY, "high is not finite");
    check_range(1, 1, "low is not below high");
    check_range(2, 1, "low is not below high");
    check_range(0, 1e308, "low and high are too far apart");
}

TEST_CASE("a combining operator must fit its call") {
    const auto add = parse("(a, b) => a + b + 1");
    const auto unary = parse("(a) => a");
    const auto with_index = parse("(a, b) => a + b + i");
    for (const char* name :
         {"par_reduce_by_key", "par_inclusive_scan_by_key", "par_exclusive_scan_by_key",
          "par_segmented_reduce", "par_segmented_inclusive_scan", "par_segmented_exclusive_scan"}) {
        const bool has_keys = std::string_view(name).ends_with("_by_key");
        check_fails(
            {name}, [](Arguments& a) { a.combine = nullptr; }, "op is NULL");
        check_fails(
            {name}, [&](Arguments& a) { a.combine = unary.get(); }, "has 1 parameter, but is given 2 inputs");
        check_fails(
            {name}, [&](Arguments& a) { a.combine = with_index.get(); }, "column 19", PAR_ERROR_EXPRESSION);
        check_fails(
            {name}, [&](Arguments& a) { a.arrays[has_keys ? 1 : 0].type = PAR_RECORD(4); },
            std::string(has_keys ? "values" : "in") + " is record(4), which cannot be converted");
        check_fails(
            {name}, [](Arguments& a) { a.arrays.back().type = PAR_RECORD(4); },
            "op works on numbers, but " + call_named(name).parameters.back().name + " is record(4)");
        const auto bits_of_floats = [](Arguments& a) {
            a.combine = PAR_BIT_OR;
            a.arrays.back().type = PAR_F32;
        };
        check_fails({name}, bits_of_floats, "PAR_BIT_OR, which needs integers");
    }
    const auto without_init = [&](Arguments& a) {
        a.combine = add.get();
        a.value = nullptr;
    };
    check_fails(kExclusiveScans, without_init, "init is NULL, but an exclusive scan needs one");
    const auto with_empty_segment = [&](Arguments& a) {
        without_init(a);
        static_cast<int32_t*>(a[1].data)[3] = 2;
        *static_cast<int32_t*>(a[2].data) = -1;
    };
    check_fails({"par_segmented_reduce"}, with_empty_segment, "init is NULL, but segment 2 is empty");
}

TEST_CASE("a predicate must fit its call") {
    const auto binary = parse("(x, y) => x < y");
    const auto on_grid = parse("(x) => i0");
    check_fails(
        kSelections, [](Arguments& a) { a.map = nullptr; }, "keep is NULL");
    check_fails(
        kSelections, [&](Arguments& a) { a.map = binary.get(); }, "has 2 parameters, but is given 1 input");
    check_fails(
        kSelections, [](Arguments& a) { a.map = PAR_SUM; }, "keep is ");
    check_fails(
        kSelections, [&](Arguments& a) { a.map = on_grid.get(); }, "needs the grid", PAR_ERROR_EXPRESSION);
    check_fails(
        kSelections, [](Arguments& a) { a.arrays[1].type = PAR_RECORD(4); },
        "keep works on numbers, but tested[0] is record(4)");
    const Arguments a(call_named("par_copy_if").parameters);
    for (const auto select : {par_copy_if, par_partition}) {
        CHECK_REJECTED(select(nullptr, a[0], nullptr, 1, a[2], a.map, a.count), "tested is NULL");
        CHECK_REJECTED(select(nullptr, a[0], a.arrays.data(), SIZE_MAX, a[2], a.map, a.count),
                       "tested_count is ");
    }
}

TEST_CASE("a grid must fit its arrays and its expression") {
    const std::vector<std::string> shaped{"par_transform_shaped"};
    check_fails(
        shaped, [](Arguments& a) { a.rank = 0; }, "rank is 0");
    check_fails(
        shaped, [](Arguments& a) { a.rank = 4; }, "rank is 4");
    check_fails(
        shaped, [](Arguments& a) { a.extents = nullptr; }, "extents is NULL");
    check_fails(
        shaped, [](Arguments& a) { a.layout = 2; }, "layout is 2");
    check_fails(
        shaped, [](Arguments& a) { a.map = nullptr; }, "op is NULL");
    check_fails(
        shaped, [](Arguments& a) { a.grid[1] = 0; },
        "out has 8 elements, but the product of the extents is 0");
    // The product wraps round to the right size.
    check_fails(
        shaped, [](Arguments& a) { a.grid[1] += size_t{1} << 63; }, "the product of the extents overflows");

    for (const auto& [text, part] : {std::pair{"(u) => i2", "the grid has only 2 dimensions"},
                                     {"(u) => n2", "the grid has only 2 dimensions"},
                                     {"(u) => u[i0, i1, 0]", "this read has 3 indices, but the grid has 2"},
                                     {"(u) => u[i0, 0.5]", "an index must be an integer"}}) {
        const auto op = parse(text);
        check_fails(
            shaped, [&](Arguments& a) { a.map = op.get(); }, part, PAR_ERROR_EXPRESSION);
    }

    const auto stencil = parse("(u) => u[i0 - 1, i1]");
    const auto with_input = [&](size_t from, size_t size) {
        return [&stencil, from, size](Arguments& a) {
            a.map = stencil.get();
            a.arrays[0] = par_slice(a[from], 0, size);
        };
    };
    check_fails(shaped, with_input(0, 7), "in[0] has 7 elements, but the grid has 8");
    check_fails(shaped, with_input(1, 8), "in[0] and out overlap, but op indexes that input");
}

TEST_CASE("a bad index, offset or edge is named by its position") {
    const auto third_is = [](int32_t value) {
        return [=](Arguments& a) { static_cast<int32_t*>(a[1].data)[2] = value; };
    };
    for (const int32_t bad : {-1, 8}) {
        check_fails({"par_gather"}, third_is(bad), "indices[2] is out of range: in has 8 elements",
                    PAR_ERROR_INDEX);
        check_fails({"par_scatter", "par_scatter_unique"}, third_is(bad),
                    "indices[2] is out of range: out has 8 elements", PAR_ERROR_INDEX);
    }
    for (const int32_t bad : {-1, 0, 9})
        check_fails(kSegmented, third_is(bad), "offsets[2] is ", PAR_ERROR_INDEX);
    check_fails({"par_histogram_edges"}, third_is(0), "edges[2] is below the edge before it",
                PAR_ERROR_INDEX);
}

TEST_CASE("the part of an output that a compacting call cannot need overlaps nothing either") {
    const std::vector<int32_t> numbers(8);
    const par_array all = par_host_array(numbers.data(), numbers.size(), PAR_I32);
    size_t count = 0;
    CHECK_REJECTED(par_unique(nullptr, par_slice(all, 4, 4), all, &count), "keys and out overlap");
    CHECK_REJECTED(par_run_length_encode(nullptr, par_slice(all, 4, 4), {}, all, &count),
                   "keys and lengths_out overlap");
}
