// Bad input to a call with views gets a status and a message that names the column, and changes no data.
#include <chrono>

#include "api/view_fixtures.h"
#include "support/catch.h"

using namespace tests;
using conformance::Operator;
using conformance::parse;

namespace {

int32_t give_up(void* /*user*/, const void* const* /*in*/, void* /*out*/, size_t /*first*/,
                size_t /*count*/) {
    return 1;
}

// A case that uses this must leave all its arrays as they were.
struct Untouched : Memory {
    Untouched() = default;
    Untouched(const Untouched&) = delete;
    Untouched& operator=(const Untouched&) = delete;
    ~Untouched() { CHECK(is_unchanged()); }

    par_status sum(par_array in) { return par_reduce(nullptr, in, holding({-1}), PAR_SUM, nullptr); }

    par_array a = holding({5, 3, 8, 1, 9, 2, 7, 4});
    par_array b = holding({15, 13, 18, 11, 19, 12, 17, 14});
    par_array c = holding({25, 23, 28, 21, 29, 22, 27, 24});
    par_array d = holding({35, 33, 38, 31, 39, 32, 37, 34});
    par_array places = holding({7, 6, 5, 4, 3, 2, 1, 0});
    par_array records = as(holding({45, 43, 48, 41, 49, 42, 47, 44}), PAR_RECORD(4));
    Operator same = parse("(x) => x");
    Operator add = parse("(x, y) => x + y");
    Operator twice = parse("(x) => (x, x)");
    size_t count = 0;
    int32_t answer = 0;
};

}  // namespace

TEST_CASE_METHOD(Untouched, "a view's fields must make sense") {
    for (const size_t size :
         {size_t{0}, sizeof(par_view*), sizeof(par_view) - 8, sizeof(par_view) + 1, SIZE_MAX}) {
        const par_view whole{.struct_size = size, .columns = &a, .count = 1};
        CHECK_REJECTED(sum(par_view_array(&whole)), "in->struct_size is " + std::to_string(size));
    }
    CHECK_REJECTED(sum(zip({par_view_array(nullptr)})), "in.columns[0] is NULL");
    CHECK_REJECTED(sum(of({.count = 2})), "in.columns is NULL");
    CHECK_REJECTED(sum(of({.count = 1, .map = same.get()})), "in.columns is NULL");
    CHECK_REJECTED(sum(of({.columns = &a})), "in has columns, but its count is 0");
    CHECK_REJECTED(sum(of({.type_count = 1, .size = 8})), "in.types is NULL");
    CHECK_REJECTED(sum(of({.size = 8}, {}, {99})), "in.types[0] has the unknown type 99");
    CHECK_REJECTED(sum(of({.size = 8}, {}, {PAR_VIEW})), "in.types[0] is a view");
    CHECK_REJECTED(sum(of({.size = 8}, {}, {PAR_I32, PAR_I32})), "in has 2 columns");
    CHECK_REJECTED(sum(of({}, {a}, {PAR_F32})), "in has types or a first index, but no map");
    CHECK_REJECTED(sum(of({.first = 1}, {a})), "in has types or a first index, but no map");
    CHECK_REJECTED(sum(indices(SIZE_MAX - 1)), "in.size is 18446744073709551614, which is too large");
    CHECK_REJECTED(sum(of({.size = 8, .constant = &kSeven})), "in has a constant, but no types");
    CHECK_REJECTED(sum(of({.constant = &kSeven}, {a}, {PAR_I32})),
                   "in has a constant, so it can have neither");
    CHECK_REJECTED(sum(zip({a, kDiscard})), "in.columns[1] has the unknown type 0");
    CHECK_REJECTED(sum(zip({{a.data, 8, 0, PAR_I32, 77}})), "in.columns[0] is in space 77");
    CHECK_REJECTED(par_sort(nullptr, of({.descending = 4}, {a, b}), PAR_ASCENDING),
                   "keys.descending has bit 2 set, but the view has 2 columns");
}

TEST_CASE_METHOD(Untouched, "only an algorithm takes a view") {
    const par_array whole = zip({a});
    for (const par_array& part : {par_slice(whole, 0, 4), par_field(whole, 0, PAR_I32), par_strided(whole, 2),
                                  par_strided(a, 0), par_field(a, 0, PAR_VIEW)})
        CHECK_REJECTED(sum(part), "in comes from a par_slice");
    CHECK(par_type_size(PAR_VIEW) == 0);
    par_array array{};
    CHECK_REJECTED(par_alloc(nullptr, 8, PAR_VIEW, &array), "is a view, which only an algorithm takes");
    par_op* op = nullptr;
    CHECK_REJECTED(par_op_bind(same.get(), &whole, 1, &op), "values[0] is a view");
    const par_type half = PAR_F16;
    CHECK_REJECTED(par_op_map_callback(give_zeros, nullptr, &half, 1, PAR_I32, &op), "in_types[0] is f16");
}

TEST_CASE_METHOD(Untouched, "columns have one size") {
    const par_array shorter = first(d, 7);
    CHECK_REJECTED(par_sort(nullptr, zip({a, b, shorter}), PAR_ASCENDING),
                   "keys.columns[2] has 7 elements, but keys.columns[0] has 8");
    CHECK_REJECTED(par_sort(nullptr, zip({a, zip({shorter})}), PAR_ASCENDING),
                   "keys.columns[1].columns[0] has 7 elements");
    CHECK_REJECTED(sum(map({a, shorter}, add.get())),
                   "in.columns[1] has 7 elements, but in.columns[0] has 8");
    CHECK_REJECTED(sum(map({a, indices(9)}, add.get())), "in.columns[1] has 9 elements");
    CHECK_REJECTED(sum(of({.map = same.get(), .size = 9}, {a})),
                   "in.columns[0] has 8 elements, but in has 9");
    CHECK_REJECTED(par_copy(nullptr, zip({a}), shorter), "out has 7 elements, but in has 8");
    CHECK_REJECTED(par_sort_by_key(nullptr, zip({a, b}), shorter, PAR_ASCENDING),
                   "values has 7 elements, but keys has 8");
    CHECK_REJECTED(par_reduce(nullptr, zip({a, b}), zip({c, d}), PAR_SUM, nullptr),
                   "out has 8 elements, but a reduce's result has 1");
    CHECK_REJECTED(par_scatter_if(nullptr, a, places, shorter, b), "mask has 7 elements, but in has 8");
    CHECK_REJECTED(par_scatter_reduce(nullptr, shorter, places, {}, b, PAR_SUM, 0),
                   "in has 7 elements, but indices has 8");
    CHECK_REJECTED(par_weighted_histogram_even(nullptr, a, shorter, 0, 1, b),
                   "weights has 7 elements, but in has 8");
    CHECK_REJECTED(par_weighted_histogram_edges(nullptr, a, b, counting(3), c), "edges has 3 elements");
    CHECK_REJECTED(par_weighted_histogram_even(nullptr, a, b, 0, 1, first(c, 0)), "sums is empty");
    CHECK_REJECTED(par_adjacent_difference(nullptr, a, shorter, nullptr), "out has 7 elements, but in has 8");
    CHECK_REJECTED(par_binary_search(nullptr, counting(3), a, shorter, PAR_ASCENDING),
                   "out has 7 elements, but needles has 8");
    CHECK_REJECTED(par_unique_by_key(nullptr, a, shorter, b, c, &count), "values has 7");
    CHECK_REJECTED(par_remove_if(nullptr, a, &shorter, 1, b, same.get(), &count),
                   "tested[0] has 7 elements, but in has 8");
    CHECK_REJECTED(par_partition(nullptr, zip({a}), &a, 1, shorter, same.get(), &count),
                   "out has 7 elements, but needs room for all 8");
    CHECK_REJECTED(par_segmented_argmin(nullptr, a, counting(4), b),
                   "out has 8 elements, but offsets gives 3 segments");
    CHECK_REJECTED(par_segmented_top_k(nullptr, a, counting(4), b, {}, PAR_ASCENDING),
                   "keys_out has 8 elements, which is not a multiple of the 3 segments");
    CHECK_REJECTED(par_segmented_argsort(nullptr, a, first(b, 0), c, PAR_ASCENDING), "offsets is empty");
}

TEST_CASE_METHOD(Untouched, "something must give a size") {
    const par_array any = indices(PAR_ANY_SIZE);
    const std::string unknown = " has PAR_ANY_SIZE, and nothing beside it gives a size";
    CHECK_REJECTED(sum(any), "in" + unknown);
    CHECK_REJECTED(sum(constant(PAR_ANY_SIZE)), "in" + unknown);
    CHECK_REJECTED(sum(zip({any})), "in" + unknown);
    CHECK_REJECTED(sum(permuted(a, any)), "in.indices" + unknown);
    CHECK_REJECTED(par_sort(nullptr, any, PAR_ASCENDING), "keys" + unknown);
    CHECK_REJECTED(par_histogram_even(nullptr, any, 0, 1, a), "in" + unknown);
    CHECK_REJECTED(par_merge(nullptr, any, a, b, PAR_ASCENDING), "a" + unknown);
    CHECK_REJECTED(par_lower_bound(nullptr, any, a, b, PAR_ASCENDING), "sorted" + unknown);
    CHECK_REJECTED(par_scatter_reduce(nullptr, any, any, {}, a, PAR_SUM, 0), "in" + unknown);
    CHECK_REJECTED(par_segmented_reduce(nullptr, a, any, b, PAR_SUM, nullptr), "offsets" + unknown);
    CHECK_REJECTED(par_any_of(nullptr, any, nullptr, &answer), "in" + unknown);
    // The view's own size will do.
    int64_t total = 0;
    REQUIRE_OK(par_reduce(nullptr, of({.size = 5}, {any}), tests::view_one(total), PAR_SUM, nullptr));
    CHECK(total == 10);
}

TEST_CASE_METHOD(Untouched, "an output whose columns are all discarded gives no size") {
    const par_array nowhere = zip({kDiscard});
    const std::string unknown = " has only discarded columns, and nothing beside it gives a size";
    CHECK_REJECTED(par_sequence(nullptr, nowhere, nullptr, nullptr), "out" + unknown);
    CHECK_REJECTED(par_scatter(nullptr, a, places, nowhere), "out" + unknown);
    CHECK_REJECTED(par_scatter_reduce(nullptr, a, places, {}, nowhere, PAR_SUM, 0), "out" + unknown);
    CHECK_REJECTED(par_histogram_even(nullptr, a, 0, 1, nowhere), "counts" + unknown);
    CHECK_REJECTED(par_sequence(nullptr, permuted(kDiscard, places), nullptr, nullptr),
                   "out has indices, but only discarded columns");
    CHECK_REJECTED(par_fill(nullptr, zip({a, kDiscard}), &kSeven), "out.columns[1] is discarded");
    CHECK_REJECTED(par_top_k(nullptr, a, nowhere, {}, PAR_ASCENDING), "nothing gives k");
    // A call that needs no size from it still counts.
    REQUIRE_OK(par_copy_if(nullptr, a, &places, 1, nowhere, same.get(), &count));
    CHECK(count == 7);
}

TEST_CASE_METHOD(Untouched, "tuples have the right width and types") {
    const par_array two = zip({a, b});
    const par_array totals = zip({first(c, 1), first(d, 1)});
    CHECK_REJECTED(par_copy(nullptr, two, c), "in has 2 columns, but out has 1");
    CHECK_REJECTED(sum(two), "out has 1 column, but in has 2");
    CHECK_REJECTED(par_transform(nullptr, &a, 1, zip({c, d}), same.get()),
                   "op gives 1 result, but out has 2 columns");
    CHECK_REJECTED(par_transform(nullptr, &two, 1, c, same.get()), "has 1 parameter, but is given 2 inputs");
    CHECK_REJECTED(par_transform(nullptr, &a, 1, zip({c, d}), callback(give_zeros).get()),
                   "is not a struct of the columns of out");
    CHECK_REJECTED(sum(of({.map = twice.get()}, {a}, {PAR_I32})),
                   "in.map gives 2 results, but in has 1 column");
    CHECK_REJECTED(par_reduce(nullptr, two, totals, add.get(), nullptr),
                   "but a tuple of 2 columns needs 4 and 2");
    CHECK_REJECTED(par_find_if(nullptr, a, twice.get(), &count), "test gives 2 results, but a test gives 1");
    CHECK_REJECTED(par_any_of(nullptr, two, nullptr, &answer), "in has 2 columns, but this call takes 1");
    CHECK_REJECTED(par_gather(nullptr, c, two, d), "indices has 2 columns");
    CHECK_REJECTED(par_scatter_if(nullptr, c, places, two, d), "mask has 2 columns");
    CHECK_REJECTED(par_argmin(nullptr, two, first(c, 1)), "in has 2 columns");
    CHECK_REJECTED(par_lower_bound(nullptr, two, c, d, PAR_ASCENDING),
                   "needles has 1 column, but sorted has 2");
    CHECK_REJECTED(par_copy(nullptr, two, zip({c, as(d, PAR_F32)})),
                   "in.columns[1] is i32, but out.columns[1] is f32");
    CHECK_REJECTED(par_copy(nullptr, as(a, PAR_F16), as(c, PAR_BF16)), "in is f16, but out is bf16");
    CHECK_REJECTED(par_set_union(nullptr, a, as(b, PAR_U32), c, PAR_ASCENDING, &count), "b is u32");
    CHECK_REJECTED(par_segmented_argmin(nullptr, a, counting(9), as(c, PAR_U8)),
                   "out is u8, but indices are 32- or 64-bit");
    for (const par_type type : std::to_array<par_type>({PAR_F32, PAR_F16, PAR_RECORD(4)}))
        CHECK_REJECTED(sum(permuted(a, as(places, type))), ", but indices are integers");
}

TEST_CASE_METHOD(Untouched, "in a call with no views, a tuple is a fault of the expression") {
    CHECK_FAILS(par_transform(nullptr, &a, 1, c, twice.get()), PAR_ERROR_EXPRESSION, "2 results, not 1");
    CHECK_FAILS(par_reduce(nullptr, a, first(c, 1), parse("(x, y) => (x, y)").get(), nullptr),
                PAR_ERROR_EXPRESSION, "2 results, not 1");
    CHECK_FAILS(par_copy_if(nullptr, a, &a, 1, c, twice.get(), &count), PAR_ERROR_EXPRESSION,
                "2 results, not 1");
}

TEST_CASE_METHOD(Untouched, "records are only moved") {
    const std::string part = " is record(4), but numbers are needed";
    const par_array mixed = zip({a, records});
    CHECK_REJECTED(par_sort(nullptr, mixed, PAR_ASCENDING), "keys.columns[1]" + part);
    CHECK_REJECTED(par_is_sorted(nullptr, records, PAR_ASCENDING, &answer), "keys" + part);
    CHECK_REJECTED(sum(map({records}, same.get())), "in.columns[0]" + part);
    CHECK_REJECTED(par_all_of(nullptr, records, nullptr, &answer), "in" + part);
    CHECK_REJECTED(par_adjacent_difference(nullptr, records, b, nullptr), "in" + part);
    CHECK_REJECTED(par_scatter_if(nullptr, a, places, records, b), "mask" + part);
    CHECK_REJECTED(par_scatter_reduce(nullptr, a, places, {}, records, PAR_SUM, 0), "out" + part);
    CHECK_REJECTED(par_inclusive_scan(nullptr, mixed, zip({b, as(c, PAR_RECORD(4))}), PAR_SUM, nullptr),
                   "in.columns[1]" + part);
    CHECK_REJECTED(par_inclusive_scan(nullptr, mixed, zip({b, c}), PAR_SUM, nullptr),
                   "in.columns[1] is record(4), which cannot be converted");
    CHECK_REJECTED(par_copy(nullptr, indices(8), records), "out is record(4)");
    CHECK_REJECTED(par_transform(nullptr, &a, 1, zip({b, records}), twice.get()), "out.columns[1]" + part);
    CHECK_REJECTED(sum(of({.size = 8, .constant = &kSeven}, {}, {PAR_RECORD(4)})), "in.types[0] is a record");
    CHECK_REJECTED(par_find_if(nullptr, a, callback(give_zeros, PAR_RECORD(4)).get(), &count),
                   "test gives record(4)");
}

TEST_CASE_METHOD(Untouched, "a view cannot contain itself") {
    std::array columns{a, b};
    par_view whole{.struct_size = sizeof whole, .columns = columns.data(), .count = 2};
    const par_array self = par_view_array(&whole);
    columns[1] = self;
    CHECK_REJECTED(sum(self), "in.columns[1] is a view that contains itself");
    columns[1] = map({self}, add.get());
    CHECK_REJECTED(sum(self), "in.columns[1].columns[0] is a view that contains itself");
    columns[1] = b;
    whole.indices = self;
    CHECK_REJECTED(par_sort(nullptr, self, PAR_ASCENDING), "keys.indices is a view that contains itself");
}

TEST_CASE_METHOD(Untouched, "views work up to their limits, and are refused past them") {
    int32_t total = 0;
    par_array nested = a;
    for (int depth = 0; depth < PAR_DEEPEST_VIEW; ++depth) nested = map({nested}, same.get());
    REQUIRE_OK(par_reduce(nullptr, nested, tests::view_one(total), PAR_SUM, nullptr));
    CHECK(total == 39);
    CHECK_REJECTED(sum(zip({nested})), ".columns[0] is nested more than 32 views deep");

    const par_array widest = zip(std::vector(PAR_MOST_COLUMNS, places));
    REQUIRE_OK(par_is_sorted(nullptr, widest, PAR_DESCENDING, &answer));
    CHECK(answer == 1);
    CHECK_REJECTED(sum(zip(std::vector(PAR_MOST_COLUMNS + 1, a))),
                   "in.columns has 65 arrays, but the most is 64");
    CHECK_REJECTED(sum(zip({widest, a})), "in has 65 columns, but the most is 64");
    CHECK_REJECTED(sum(of({.columns = &a, .count = SIZE_MAX})), "but the most is 64");
    CHECK_REJECTED(sum(of({.map = same.get()}, {a}, std::vector<par_type>(65, PAR_I32))),
                   "in.type_count is 65");
    std::string results = "(x) => (x";
    for (int k = 0; k < PAR_MOST_COLUMNS; ++k) results += ", x";
    CHECK_REJECTED(sum(map({a}, parse(results + ")").get())), "in.map gives 65 results, but the most is 64");
    CHECK_REJECTED(par_remove_if(nullptr, a, &a, SIZE_MAX, b, same.get(), &count), "tested_count is ");
}

TEST_CASE_METHOD(Untouched, "views that share their columns exponentially are refused quickly") {
    const Operator stencil = parse("(x) => x[i * 3] + x[i * 5 + 1]");
    par_array sums = a;
    par_array zips = a;
    par_array permutations = places;
    par_array stencils = a;
    for (int depth = 0; depth < PAR_DEEPEST_VIEW; ++depth) {
        sums = map({sums, sums}, add.get());
        zips = zip({zips, zips});
        permutations = permuted(permutations, permutations);
        stencils = of({.map = stencil.get(), .size = 8}, {stencils});
    }
    // Each would take hours if it were expanded.
    const auto start = std::chrono::steady_clock::now();
    CHECK_REJECTED(sum(sums), "is beyond the 4096 views that a call may have");
    CHECK_REJECTED(sum(zips), "has 128 columns, but the most is 64");
    CHECK_REJECTED(sum(permutations), " views ");
    CHECK_REJECTED(sum(stencils), "more than 65536 operations");
    CHECK(std::chrono::steady_clock::now() - start < std::chrono::seconds(60));
}

TEST_CASE_METHOD(Untouched, "outputs overlap nothing, except to work in place") {
    const par_array front = first(a, 7);
    const par_array back = par_slice(a, 1, 7);
    CHECK_REJECTED(par_transform(nullptr, &a, 1, zip({b, b}), twice.get()),
                   "out.columns[0] and out.columns[1] overlap");
    CHECK_REJECTED(par_sort(nullptr, zip({front, back}), PAR_ASCENDING),
                   "keys.columns[0] and keys.columns[1] overlap");
    CHECK_REJECTED(par_sort_by_key(nullptr, zip({a, b}), zip({c, b}), PAR_ASCENDING),
                   "keys.columns[1] and values.columns[1] overlap");
    CHECK_REJECTED(par_unique_by_key(nullptr, a, b, c, c, &count), "keys_out and values_out overlap");
    CHECK_REJECTED(par_copy(nullptr, map({front}, same.get()), back),
                   "in.columns[0] and out overlap; to work in place");
    CHECK_REJECTED(par_remove_if(nullptr, front, &front, 1, back, same.get(), &count),
                   "in and out overlap; to work in place");
    CHECK_REJECTED(par_adjacent_difference(nullptr, front, back, nullptr), "in and out overlap");
    CHECK_REJECTED(par_copy(nullptr, a, permuted(places, places)), "out.indices and out.columns[0] overlap");
    CHECK_REJECTED(par_reduce(nullptr, zip({a}), first(a, 1), PAR_SUM, nullptr),
                   "in.columns[0] and out overlap");
    CHECK_REJECTED(par_scatter_reduce(nullptr, a, places, {}, a, PAR_SUM, 0), "in and out overlap");
    CHECK_REJECTED(par_scatter_if(nullptr, a, places, b, b), "mask and out overlap");
    CHECK_REJECTED(par_set_difference(nullptr, places, b, places, PAR_DESCENDING, &count),
                   "a and out overlap");
    CHECK_REJECTED(par_copy(nullptr, zip({first(records, 4)}), zip({{b.data, 4, 2, PAR_RECORD(4), 0}})),
                   "out.columns[0]'s elements overlap each other");
}

TEST_CASE_METHOD(Untouched, "a computed column cannot be written") {
    for (const par_array& computed : {map({b}, same.get()), indices(8), constant(8)}) {
        CHECK_REJECTED(par_copy(nullptr, a, computed), "out is computed, so it cannot be written");
        CHECK_REJECTED(par_transform(nullptr, &a, 1, zip({c, computed}), twice.get()),
                       "out.columns[1] is computed");
        CHECK_REJECTED(par_copy(nullptr, a, permuted(computed, places)), "out.columns[0] is computed");
        CHECK_REJECTED(par_sort_by_key(nullptr, a, computed, PAR_ASCENDING), "values is computed");
        CHECK_REJECTED(par_sort(nullptr, computed, PAR_ASCENDING),
                       "keys is computed, so there is nothing to reorder");
        CHECK_REJECTED(par_sort_by_comparison(nullptr, computed, never_less, nullptr), "records is computed");
    }
}

TEST_CASE_METHOD(Untouched, "a bad index, offset or order of keys is named by its position") {
    for (const int32_t value : {-1, 8, INT32_MIN, INT32_MAX}) {
        const par_array bad = holding({0, 1, 2, 3, 4, value, 6, 7});
        CHECK_FAILS(sum(permuted(a, bad)), PAR_ERROR_INDEX,
                    "in.indices[5] is out of range: in has 8 elements");
        CHECK_FAILS(par_copy(nullptr, zip({a, b}), zip({c, permuted(d, bad)})), PAR_ERROR_INDEX,
                    "out.columns[1].indices[5] is out of range");
        CHECK_FAILS(sum(permuted(a, permuted(places, bad))), PAR_ERROR_INDEX,
                    "in.indices.indices[5] is out of range");
        const std::string part = "indices[5] is out of range: out has 8 elements";
        CHECK_FAILS(par_scatter(nullptr, zip({a, b}), bad, zip({c, d})), PAR_ERROR_INDEX, part);
        CHECK_FAILS(par_scatter_if(nullptr, a, bad, b, c), PAR_ERROR_INDEX, part);
        CHECK_FAILS(par_scatter_reduce(nullptr, zip({a, b}), bad, {}, zip({c, as(d, PAR_F32)}), PAR_SUM, 0),
                    PAR_ERROR_INDEX, part);
        // A mask of 0 skips the index too.
        REQUIRE_OK(par_scatter_reduce(nullptr, a, bad, holding(std::vector(8, 0)), c, PAR_SUM, 0));
    }
    // Its low 32 bits are in range.
    const int64_t wide = int64_t{1} << 32;
    CHECK_FAILS(par_scatter_reduce(nullptr, first(a, 1), tests::view_one(wide), {}, b, PAR_SUM, 0),
                PAR_ERROR_INDEX, "indices[0] is out of range");
    CHECK_FAILS(par_scatter_reduce(nullptr, a, places, {}, first(b, 0), PAR_SUM, 0), PAR_ERROR_INDEX,
                "out has 0 elements");
    CHECK_FAILS(sum(permuted(first(a, 0), places)), PAR_ERROR_INDEX, "in.indices[0] is out of range");
    const par_array both = zip({a, b});
    for (const int32_t value : {-1, 1, 9}) {
        const par_array offsets = holding({0, 2, value, 8});
        CHECK_FAILS(par_segmented_sort(nullptr, both, offsets, PAR_ASCENDING), PAR_ERROR_INDEX,
                    "offsets[2] is ");
        CHECK_FAILS(par_segmented_inclusive_scan(nullptr, both, offsets, both, PAR_SUM, nullptr),
                    PAR_ERROR_INDEX, "offsets[2] is ");
        CHECK_FAILS(par_segmented_argsort(nullptr, a, offsets, c, PAR_ASCENDING), PAR_ERROR_INDEX,
                    "offsets[2] is ");
        CHECK_FAILS(par_segmented_top_k(nullptr, a, offsets, first(c, 6), {}, PAR_ASCENDING), PAR_ERROR_INDEX,
                    "offsets[2] is ");
        CHECK_FAILS(par_segmented_argmin(nullptr, a, offsets, first(c, 3)), PAR_ERROR_INDEX,
                    "offsets[2] is ");
    }
    CHECK_FAILS(par_set_union(nullptr, counting(3), a, c, PAR_ASCENDING, &count), PAR_ERROR_INDEX,
                "b[1] goes before the key before it");
    CHECK_FAILS(par_weighted_histogram_edges(nullptr, a, b, places, first(c, 7)), PAR_ERROR_INDEX,
                "edges[1] is below");
}

TEST_CASE_METHOD(Untouched, "a scatter_reduce takes only operators whose order cannot matter") {
    const auto group = [&](const par_op* op, par_array out, uint32_t flags = 0) {
        return par_scatter_reduce(nullptr, a, places, {}, out, op, flags);
    };
    for (const uint32_t flags : {2U, 3U, UINT32_MAX})
        CHECK_REJECTED(group(PAR_SUM, b, flags), "flags is " + std::to_string(flags));
    CHECK_REJECTED(group(nullptr, b), "op is NULL");
    CHECK_REJECTED(group(parse("(x, y) => y").get(), b), "op is not a built-in for each column");
    CHECK_REJECTED(group(same.get(), b), "takes 1 argument");
    CHECK_REJECTED(group(callback(give_zeros).get(), b), "op is a map callback");
    CHECK_REJECTED(group(PAR_PRODUCT, as(b, PAR_F32)),
                   "out is f32, whose product depends on the elements' order");
    CHECK_REJECTED(group(PAR_BIT_OR, as(b, PAR_F32)), "PAR_BIT_OR, which needs integers");
    CHECK_REJECTED(group(PAR_MIN, as(b, PAR_U8)), "in is i32, whose values out would lose as u8");
    CHECK_REJECTED(par_scatter_reduce(nullptr, a, as(places, PAR_F32), {}, b, PAR_SUM, 0), "indices is f32");
    // It is rejected before any element is read.
    CHECK_REJECTED(group(PAR_SUM, {b.data, size_t{1} << 31, -1, PAR_U8, 0}),
                   "out has 2147483648 elements, but the most is");
}

TEST_CASE_METHOD(Untouched, "an operator on tuples must fit its call") {
    const auto scan = [&](const Operator& op) {
        return par_exclusive_scan(nullptr, zip({a, b}), zip({c, d}), op.get(), nullptr);
    };
    CHECK_FAILS(scan(parse("(a, b, c, d) => (a + c, b - d)")), PAR_ERROR_EXPRESSION,
                "is not associative for these tuples");
    CHECK_FAILS(scan(parse("(a, b, c, d) => (a + c, b + d + i)")), PAR_ERROR_EXPRESSION, "can use neither i");
    CHECK_REJECTED(scan(parse("(a, b, c, d) => (a * c, b * c + d)")),
                   "init is NULL, but an exclusive scan needs one");
    CHECK_REJECTED(scan(parse("(a, b, c, d) => a + c")),
                   "gives 1 result, but a tuple of 2 columns needs 4 and 2");
    CHECK_REJECTED(scan(nullptr), "op is NULL");
    CHECK_FAILS(par_copy(nullptr, map({a}, callback(give_up).get()), b), PAR_ERROR_CALLBACK, "par_copy: ");
}

TEST_CASE_METHOD(Untouched, "the other arguments of the thin algorithms are checked") {
    CHECK_REJECTED(par_find_if(nullptr, a, nullptr, nullptr), "par_find_if: position is NULL");
    CHECK_REJECTED(par_any_of(nullptr, a, nullptr, nullptr), "par_any_of: answer is NULL");
    CHECK_REJECTED(par_all_of(nullptr, a, nullptr, nullptr), "par_all_of: answer is NULL");
    CHECK_REJECTED(par_is_sorted(nullptr, a, PAR_ASCENDING, nullptr), "par_is_sorted: answer is NULL");
    CHECK_REJECTED(par_remove_if(nullptr, a, &a, 1, a, same.get(), nullptr), "par_remove_if: count is NULL");
    CHECK_REJECTED(par_remove_if(nullptr, a, &a, 1, a, nullptr, &count), "drop is NULL");
    CHECK_REJECTED(par_remove_if(nullptr, a, nullptr, 1, a, same.get(), &count), "tested is NULL");
    CHECK_REJECTED(par_unique_by_key(nullptr, a, b, c, d, nullptr), "count is NULL");
    CHECK_REJECTED(par_adjacent_difference(nullptr, a, b, same.get()),
                   "has 1 parameter, but is given 2 inputs");
    CHECK_REJECTED(par_weighted_histogram_even(nullptr, a, b, 1, 1, c), "low is not below high");
    CHECK_REJECTED(par_fill(nullptr, zip({a}), nullptr), "value is NULL");
    CHECK_REJECTED(par_sort_by_comparison(nullptr, zip({a}), nullptr, nullptr), "less is NULL");
    CHECK_REJECTED(par_is_sorted(nullptr, a, 2, &answer), "order is 2");
    CHECK_REJECTED(par_sort(nullptr, zip({a}), 2), "order is 2");
    CHECK_REJECTED(par_binary_search(nullptr, a, b, c, 2), "order is 2");
    CHECK_REJECTED(par_segmented_argsort(nullptr, a, counting(4), c, 2), "order is 2");
    CHECK_REJECTED(par_segmented_top_k(nullptr, a, counting(9), c, {}, 2), "order is 2");
    for (const auto set :
         {par_set_union, par_set_intersection, par_set_difference, par_set_symmetric_difference}) {
        CHECK_REJECTED(set(nullptr, a, b, c, PAR_ASCENDING, nullptr), "count is NULL");
        count = 5;
        CHECK_REJECTED(set(nullptr, a, b, c, 2, &count), "order is 2");
        CHECK(count == 0);
    }
}

TEST_CASE_METHOD(Untouched,
                 "results that do not fit give their count, and leave an input that is the output") {
    CHECK_FAILS(par_copy_if(nullptr, a, &places, 1, first(a, 6), same.get(), &count), PAR_ERROR_CAPACITY,
                "out has 6 elements, too few for 7 results");
    CHECK(count == 7);
    CHECK_FAILS(par_unique_by_key(nullptr, a, b, a, first(b, 2), &count), PAR_ERROR_CAPACITY,
                "values_out has 2 elements");
    CHECK(count == 8);
    CHECK_FAILS(par_set_union(nullptr, counting(3), counting(5), first(c, 4), PAR_ASCENDING, &count),
                PAR_ERROR_CAPACITY, "out has 4 elements");
    CHECK(count == 5);
}

TEST_CASE("a combine callback takes bools as u8") {
    const par_combine_fn any = [](void* /*user*/, void* total, const void* in, void* out, size_t count) {
        for (size_t j = 0; j < count; ++j) {
            const uint8_t so_far = *static_cast<uint8_t*>(total) |= static_cast<const uint8_t*>(in)[j];
            if (out != nullptr) static_cast<uint8_t*>(out)[j] = so_far;
        }
        return int32_t{0};
    };
    par_op* made = nullptr;
    const Operator op = conformance::own(par_op_combine_callback(any, nullptr, PAR_U8, &made), made);
    const std::vector<uint8_t> flags{0, 1, 0};
    const par_array bools = as(tests::view(flags), PAR_BOOL);
    REQUIRE_OK(par_inclusive_scan(nullptr, bools, bools, op.get(), nullptr));
    CHECK(flags == std::vector<uint8_t>{0, 1, 1});
}
