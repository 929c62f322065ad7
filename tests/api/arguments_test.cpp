// Bad input gets a status and a message that names the cause, and changes no data.
#include <algorithm>
#include <numeric>
#include <set>

#include "conformance/patterns.h"
#include "support/catch.h"
#include "support/contexts.h"

using conformance::parse;
using tests::view;
using tests::view_one;

namespace {

using Call = std::function<par_status(par_array)>;

int32_t never_less(void* /*user*/, const void* /*a*/, const void* /*b*/) { return 0; }

// Eight i32 that are not in order, and a check that they stay so.
struct Untouched {
    Untouched() = default;
    Untouched(const Untouched&) = delete;
    Untouched& operator=(const Untouched&) = delete;
    ~Untouched() { CHECK(values == std::vector<int32_t>{5, 3, 8, 1, 9, 2, 7, 4}); }

    std::vector<int32_t> values{5, 3, 8, 1, 9, 2, 7, 4};
    par_array array = view(values);
};

// Every array argument of every call, with its name. The others are good.
std::vector<std::pair<std::string, Call>> array_arguments(par_array good, const par_op* map) {
    const par_array one = par_slice(good, 0, 1);
    return {
        {"par_sort: keys", [](par_array a) { return par_sort(nullptr, a, PAR_ASCENDING); }},
        {"par_sort_by_key: keys",
         [=](par_array a) { return par_sort_by_key(nullptr, a, good, PAR_ASCENDING); }},
        {"par_sort_by_key: values",
         [=](par_array a) { return par_sort_by_key(nullptr, good, a, PAR_ASCENDING); }},
        {"par_argsort: keys", [=](par_array a) { return par_argsort(nullptr, a, good, PAR_ASCENDING); }},
        {"par_argsort: indices", [=](par_array a) { return par_argsort(nullptr, good, a, PAR_ASCENDING); }},
        {"par_sort_by_comparison: records",
         [](par_array a) { return par_sort_by_comparison(nullptr, a, never_less, nullptr); }},
        {"par_inclusive_scan: in",
         [=](par_array a) { return par_inclusive_scan(nullptr, a, good, PAR_SUM, nullptr); }},
        {"par_exclusive_scan: out",
         [=](par_array a) { return par_exclusive_scan(nullptr, good, a, PAR_SUM, nullptr); }},
        {"par_reduce: in", [=](par_array a) { return par_reduce(nullptr, a, one, PAR_SUM, nullptr); }},
        {"par_reduce: out", [=](par_array a) { return par_reduce(nullptr, good, a, PAR_SUM, nullptr); }},
        {"par_transform: in[0]", [=](par_array a) { return par_transform(nullptr, &a, 1, good, map); }},
        {"par_transform: out", [=](par_array a) { return par_transform(nullptr, &good, 1, a, map); }},
        {"par_transform_reduce: in[0]",
         [=](par_array a) { return par_transform_reduce(nullptr, 8, &a, 1, one, map, PAR_SUM, nullptr); }},
        {"par_transform_reduce: out",
         [=](par_array a) { return par_transform_reduce(nullptr, 8, &good, 1, a, map, PAR_SUM, nullptr); }},
        {"par_copy: in", [=](par_array a) { return par_copy(nullptr, a, good); }},
        {"par_copy: out", [=](par_array a) { return par_copy(nullptr, good, a); }},
    };
}

std::set<size_t> bytes_of(const par_array& array, const std::byte* base) {
    std::set<size_t> bytes;
    for (size_t j = 0; j < array.size; ++j) {
        const ptrdiff_t first =
            static_cast<const std::byte*>(array.data) - base + static_cast<ptrdiff_t>(j) * array.stride;
        for (size_t k = 0; k < par_type_size(array.type); ++k) bytes.insert(first + k);
    }
    return bytes;
}

}  // namespace

TEST_CASE("every array argument is checked for every fault") {
    const Untouched good;
    const Untouched other;
    auto* data = static_cast<std::byte*>(other.array.data);
    const std::vector<std::pair<par_array, std::string>> faults{
        {{nullptr, 8, 0, PAR_I32, 0}, " has 8 elements, but its data is NULL"},
        {{data + 1, 4, 0, PAR_I32, 0}, " is misaligned: i32 data needs an address that is a multiple of 4"},
        {{data, 4, 6, PAR_I32, 0}, " is misaligned: its stride of 6 bytes"},
        {{data, 8, 0, 0, 0}, " has the unknown type 0"},
        {{data, 8, 0, 15, 0}, " has the unknown type 15"},
        {{data, 8, 0, PAR_RECORD(0), 0}, " is a record of 0 bytes"},
        {{data, 8, 0, PAR_RECORD(1U << 24), 0}, " is a record of too many bytes"},
        {{data, SIZE_MAX / 2, 0, PAR_I32, 0}, " is too large"},
        {{data, 8, PTRDIFF_MIN, PAR_I32, 0}, " is too large"},
        {{data, 2, -(ptrdiff_t{1} << 60), PAR_I32, 0}, " is too large"},
        {{data, 8, 0, PAR_I32, 77}, " is in space 77, which names no device"},
        {par_slice(other.array, 4, 5), " comes from a par_slice or par_field that was out of range"},
        {par_slice(other.array, SIZE_MAX, 2), " comes from a par_slice"},
        {par_slice(par_field(other.array, 1, PAR_I32), 0, 0), " comes from a par_slice"},
    };
    const auto map = parse("(x) => x");
    for (const auto& [name, call] : array_arguments(good.array, map.get())) {
        for (const auto& [array, message] : faults) CHECK_REJECTED(call(array), name + message);
    }
}

TEST_CASE("sizes and types must agree") {
    const Untouched a;
    const Untouched b;
    const par_array shorter = par_slice(b.array, 0, 7);
    const par_array records = par_host_array(b.values.data(), 8, PAR_RECORD(4));
    const auto map = parse("(x) => x + x[0]");
    CHECK_REJECTED(par_sort_by_key(nullptr, a.array, shorter, PAR_ASCENDING),
                   "values has 7 elements, but keys has 8");
    CHECK_REJECTED(par_argsort(nullptr, a.array, shorter, PAR_ASCENDING),
                   "indices has 7 elements, but keys has 8");
    CHECK_REJECTED(par_inclusive_scan(nullptr, a.array, shorter, PAR_SUM, nullptr),
                   "out has 7 elements, but in has 8");
    CHECK_REJECTED(par_reduce(nullptr, a.array, b.array, PAR_SUM, nullptr),
                   "out has 8 elements, but a reduce gives 1");
    CHECK_REJECTED(par_transform(nullptr, &shorter, 1, a.array, map.get()),
                   "in[0] has 7 elements, but out has 8");
    CHECK_REJECTED(
        par_transform_reduce(nullptr, 9, &a.array, 1, par_slice(b.array, 0, 1), map.get(), PAR_SUM, nullptr),
        "in[0] has 8 elements, but the call has 9");
    CHECK_REJECTED(par_copy(nullptr, a.array, shorter), "out has 7 elements");
    CHECK_REJECTED(par_copy(nullptr, a.array, records), "in is i32, but out is record(4)");
    CHECK_REJECTED(par_sort(nullptr, records, PAR_ASCENDING), "keys is record(4), but keys are numbers");
    CHECK_REJECTED(par_sort(nullptr, a.array, 2), "order is 2");
    CHECK_REJECTED(par_argsort(nullptr, a.array, par_field(b.array, 0, PAR_U16), PAR_ASCENDING),
                   "indices is u16, but indices are 32- or 64-bit");
    CHECK_REJECTED(par_argsort(nullptr, a.array, par_field(b.array, 0, PAR_F32), PAR_ASCENDING),
                   "indices is f32");
    CHECK_REJECTED(par_inclusive_scan(nullptr, records, a.array, PAR_SUM, nullptr),
                   "in is record(4), which cannot be converted");
    CHECK_REJECTED(par_inclusive_scan(nullptr, records, records, PAR_SUM, nullptr),
                   "op works on numbers, but out is record(4)");
    CHECK_REJECTED(par_transform(nullptr, &records, 1, a.array, map.get()),
                   "op works on numbers, but in[0] is record(4)");
    CHECK_REJECTED(par_inclusive_scan(nullptr, a.array, par_field(b.array, 0, PAR_F32), PAR_BIT_OR, nullptr),
                   "PAR_BIT_OR, which needs integers");
}

TEST_CASE("an argsort's indices must be able to hold the last index") {
    const Untouched a;
    // Rejected before any element is read.
    const size_t size = (size_t{1} << 31) + 1;
    CHECK_REJECTED(par_argsort(nullptr, par_host_array(a.values.data(), size, PAR_U8),
                               par_host_array(a.values.data(), size, PAR_I32), PAR_ASCENDING),
                   "indices is i32, which cannot hold the index 2147483648");
}

TEST_CASE("operators must fit their call") {
    const Untouched a;
    const Untouched b;
    const par_array one = par_slice(b.array, 0, 1);
    const auto add = parse("(a, b) => a + b + 1");
    CHECK_REJECTED(par_reduce(nullptr, a.array, one, nullptr, nullptr), "op is NULL");
    CHECK_REJECTED(par_reduce(nullptr, a.array, one, par_op_builtin(8), nullptr), "op is NULL");
    CHECK_REJECTED(par_transform(nullptr, nullptr, 1, b.array, add.get()), "in is NULL");
    CHECK_REJECTED(par_transform(nullptr, &a.array, 1, b.array, add.get()),
                   "has 2 parameters, but is given 1 input and 0 bound values");
    CHECK_REJECTED(par_transform(nullptr, &a.array, 1, b.array, PAR_SUM),
                   "PAR_SUM, which takes 2 inputs, not 1");
    CHECK_REJECTED(par_reduce(nullptr, a.array, one, parse("(a) => a").get(), nullptr),
                   "has 1 parameter, but is given 2 inputs");
    CHECK_REJECTED(par_exclusive_scan(nullptr, a.array, b.array, add.get(), nullptr),
                   "init is NULL, but an exclusive scan needs one");
    CHECK_REJECTED(par_reduce(nullptr, par_slice(a.array, 0, 0), one, add.get(), nullptr),
                   "init is NULL, but an empty reduce needs one");
    CHECK_REJECTED(par_sort_by_comparison(nullptr, a.array, nullptr, nullptr), "less is NULL");
    CHECK_REJECTED(par_parallel_for(nullptr, 1, 0, nullptr, nullptr), "body is NULL");
}

TEST_CASE("an output may overlap an input only to work in place") {
    const Untouched a;
    const par_array front = par_slice(a.array, 0, 7);
    const par_array back = par_slice(a.array, 1, 7);
    const par_array reversed{par_slice(a.array, 7, 1).data, 8, -4, PAR_I32, 0};
    CHECK_REJECTED(par_inclusive_scan(nullptr, front, back, PAR_SUM, nullptr), "in and out overlap");
    CHECK_REJECTED(par_inclusive_scan(nullptr, a.array, reversed, PAR_SUM, nullptr), "in and out overlap");
    CHECK_REJECTED(par_inclusive_scan(nullptr, par_field(a.array, 0, PAR_I16), a.array, PAR_SUM, nullptr),
                   "in and out overlap");
    CHECK_REJECTED(par_copy(nullptr, back, front), "in and out overlap");
    CHECK_REJECTED(par_sort_by_key(nullptr, a.array, a.array, PAR_ASCENDING), "keys and values overlap");
    CHECK_REJECTED(par_argsort(nullptr, a.array, a.array, PAR_ASCENDING), "keys and indices overlap");
    CHECK_REJECTED(par_reduce(nullptr, a.array, par_slice(a.array, 3, 1), PAR_SUM, nullptr),
                   "in and out overlap");
    CHECK_REJECTED(par_transform(nullptr, &front, 1, back, parse("(x) => x").get()), "in[0] and out overlap");
    CHECK_REJECTED(par_transform(nullptr, &a.array, 1, a.array, parse("(x) => x[i]").get()),
                   "but op indexes that input");
    CHECK_REJECTED(
        par_sort_by_comparison(nullptr, {a.array.data, 4, 4, PAR_RECORD(8), 0}, never_less, nullptr),
        "records's elements overlap each other");
}

TEST_CASE("overlap is found exactly, for any strides") {
    std::vector<std::byte> memory(1024);
    conformance::Random random(1);
    const auto random_array = [&](size_t size, par_type type) {
        const auto pitch = static_cast<ptrdiff_t>(par_type_size(type) + random.below(24));
        return par_array{&memory[400 + random.below(200)], size, random.one_in(2) ? pitch : -pitch, type, 0};
    };
    std::array<size_t, 2> outcomes{};
    for (int round = 0; round < 20000; ++round) {
        const size_t size = 1 + random.below(12);
        const par_array keys = random_array(size, PAR_U8);
        const par_array values = random_array(size, PAR_RECORD(1 + random.below(6)));
        const std::set<size_t> taken = bytes_of(values, memory.data());
        const bool overlap = std::ranges::any_of(bytes_of(keys, memory.data()),
                                                 [&](size_t byte) { return taken.contains(byte); });
        ++outcomes.at(overlap ? 1 : 0);
        REQUIRE(par_sort_by_key(nullptr, keys, values, PAR_ASCENDING) ==
                (overlap ? PAR_ERROR_ARGUMENT : PAR_OK));
    }
    CHECK(std::ranges::min(outcomes) > 2000);
}

TEST_CASE("fields of the same structs do not overlap") {
    struct Item {
        float key;
        int32_t id;
    };
    const std::vector<Item> items{{2.5F, 0}, {0.5F, 1}, {1.5F, 2}};
    REQUIRE_OK(par_sort_by_key(nullptr, par_field(view(items), offsetof(Item, key), PAR_F32),
                               par_field(view(items), offsetof(Item, id), PAR_I32), PAR_ASCENDING));
    CHECK(std::vector{items[0].id, items[1].id, items[2].id} == std::vector{1, 2, 0});
}

TEST_CASE("init may point into the output") {
    for (const tests::TestContext& context : tests::contexts_with(4)) {
        const std::vector<int64_t> in(200'000, 1);
        std::vector<int64_t> out(in.size(), 100);
        REQUIRE_OK(par_exclusive_scan(context.get(), view(in), view(out), PAR_SUM, &out.back()));
        std::vector<int64_t> expected(in.size());
        std::iota(expected.begin(), expected.end(), 100);
        CHECK(out == expected);
        int64_t total = 5;
        REQUIRE_OK(par_reduce(context.get(), view(in), view_one(total), PAR_SUM, &total));
        CHECK(total == 200'005);
    }
}

TEST_CASE(
    "a merge names the first key that is out of order, wherever its threads and tiles divide the keys") {
    constexpr size_t kSize = 40'000;
    std::array<std::vector<int32_t>, 2> sides{std::vector<int32_t>(kSize), std::vector<int32_t>(kSize)};
    for (auto& side : sides) std::iota(side.begin(), side.end(), 0);
    const std::vector<int32_t> out(2 * kSize);
    const auto merge = [&](par_order order) {
        return par_merge(nullptr, tests::view(sides[0]), tests::view(sides[1]), tests::view(out), order);
    };
    for (const size_t side : {0, 1}) {
        for (const size_t position : {1, 511, 512, 513, 8191, 8192, 8193, 39'999}) {
            for (const int32_t drop : {2, 100'000}) {
                sides[side][position] -= drop;
                CHECK_FAILS(
                    merge(PAR_ASCENDING), PAR_ERROR_INDEX,
                    (side == 0 ? "a[" : "b[") + std::to_string(position) + "] goes before the key before it");
                sides[side][position] += drop;
            }
        }
    }
    REQUIRE_OK(merge(PAR_ASCENDING));
    CHECK_FAILS(merge(PAR_DESCENDING), PAR_ERROR_INDEX,
                "a[1] goes before the key before it, but the call needs keys in descending order");
}

TEST_CASE("a record's size does not wrap round") {
    const std::vector<char> bytes(8);
    for (const par_type type :
         {PAR_RECORD(0x80000004U), PAR_RECORD((size_t{1} << 32) + 4), PAR_RECORD(-4), PAR_RECORD(1 << 24)}) {
        CHECK(par_type_size(type) == 0);
        CHECK_REJECTED(par_fill(nullptr, par_host_array(bytes.data(), 1, type), bytes.data()),
                       "out is a record of too many bytes");
    }
    CHECK(par_type_size(PAR_RECORD((1 << 24) - 1)) == (1 << 24) - 1);
}
