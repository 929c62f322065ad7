// The last rank makes the mistake, and all must get its error.
#include <algorithm>
#include <span>

#include "mpi/ranks.h"
#include "mpi/traffic.h"

using namespace tests;
using conformance::Operator;
using conformance::parse;

namespace {

constexpr size_t kSize = 8;

bool is_last() { return own_rank() + 1 == rank_count(); }
std::string on_last(const std::string& cause) {
    return "rank " + std::to_string(rank_count() - 1) + ": " + cause;
}

template <class T>
T last_has(T mistake, T right) {
    return is_last() ? mistake : right;
}

struct Arrays {
    void check_unchanged() const {
        CHECK(keys == Arrays().keys);
        CHECK(out == Arrays().out);
    }

    std::vector<int32_t> keys{5, 3, 8, 1, 9, 2, 7, 4};
    std::vector<int32_t> out = std::vector<int32_t>(kSize, -1);
    const par_array a = view(keys);
    const par_array b = view(out);
    const par_array one = par_slice(b, 0, 1);
    const Job& job = default_job();
    Views views;
    size_t count = SIZE_MAX;
};

int32_t fail_on_last_rank(void* /*user*/, void* /*total*/, const void* /*in*/, void* /*out*/,
                          size_t /*count*/) {
    return is_last() ? 1 : 0;
}

}  // namespace

#define CHECK_MPI_REJECTED(call, part) CHECK_MPI_FAILS(call, PAR_ERROR_ARGUMENT, part)

TEST_CASE_METHOD(Arrays, "one rank's bad argument is returned on all, and changes no data", "[errors]") {
    const par_array null{nullptr, kSize, 0, PAR_I32, 0};
    CHECK_MPI_REJECTED(par_mpi_sort(job, last_has(null, a), PAR_ASCENDING),
                       "par_mpi_sort: " + on_last("keys has 8 elements, but its data is NULL"));
    CHECK_MPI_REJECTED(par_mpi_sort(job, a, last_has(7, 0)), on_last("order is 7"));
    CHECK_MPI_REJECTED(par_mpi_sort_by_key(job, a, last_has(one, b), PAR_ASCENDING),
                       on_last("values has 1 element"));
    CHECK_MPI_REJECTED(par_mpi_sort_by_key(job, a, last_has(a, b), PAR_ASCENDING), "overlap");
    const std::vector<int32_t> places{0, 1, 2, 3, 4, 5, 6, 7};
    CHECK_MPI_FAILS(par_mpi_sort(job, last_has(views.permuted(a, view(places)), a), PAR_ASCENDING),
                    PAR_ERROR_UNSUPPORTED, on_last("keys has a permuted column"));
    CHECK_MPI_REJECTED(
        par_mpi_inclusive_scan(job, par_slice(a, 0, 7), last_has(par_slice(a, 1, 7), par_slice(b, 0, 7)),
                               PAR_SUM, nullptr),
        on_last("in and out overlap"));
    CHECK_MPI_REJECTED(par_mpi_exclusive_scan(job, a, b, last_has<const par_op*>(nullptr, PAR_SUM), nullptr),
                       on_last("op is NULL"));
    CHECK_MPI_REJECTED(par_mpi_reduce(job, a, last_has(b, one), PAR_SUM, nullptr),
                       on_last("out has 8 elements"));
    CHECK_MPI_REJECTED(par_mpi_transform_reduce(job, last_has<size_t>(9, kSize), &a, 1, one,
                                                parse("(x) => x").get(), PAR_SUM, nullptr),
                       on_last("in[0] has 8 elements"));
    CHECK_MPI_REJECTED(par_mpi_reduce_by_key(job, a, a, {}, b, PAR_SUM, last_has<size_t*>(nullptr, &count)),
                       on_last("count is NULL"));
    CHECK(count == (is_last() ? SIZE_MAX : 0));
    CHECK_MPI_REJECTED(par_mpi_top_k(job, a, one, last_has(one, par_array{}), PAR_ASCENDING), "overlap");
    const std::vector<int32_t> too_many(kSize * rank_count() + 1);
    CHECK_MPI_REJECTED(par_mpi_top_k(job, a, view(too_many), {}, PAR_ASCENDING),
                       "but keys has only " + std::to_string(too_many.size() - 1));
    CHECK_MPI_REJECTED(par_mpi_histogram_even(job, a, 0, last_has(0, 9), b),
                       on_last("low is not below high"));
    CHECK_MPI_REJECTED(par_mpi_histogram_edges(job, a, a, last_has(b, par_slice(b, 0, 7))),
                       on_last("edges has 8 elements"));
    const std::vector<int32_t> zeros(kSize);
    CHECK_MPI_REJECTED(
        par_mpi_exchange(job, a, last_has(par_slice(view(zeros), 0, 2), view(zeros)), b, &count),
        on_last("destinations has 2 elements, but in has 8"));
    CHECK_MPI_REJECTED(par_mpi_exchange(job, a, last_has(par_field(a, 0, PAR_F32), view(zeros)), b, &count),
                       on_last("destinations is not one column of integers"));
    CHECK_MPI_REJECTED(par_mpi_exchange(job, a, view(zeros), last_has(a, b), &count), "overlap");
    check_unchanged();
}

TEST_CASE_METHOD(Arrays, "ranks that disagree get an error that says how", "[disagreements]") {
    const par_array floats = par_field(a, 0, PAR_F32);
    CHECK_MPI_REJECTED(par_mpi_sort(job, last_has(floats, a), PAR_ASCENDING),
                       on_last("keys is f32, but on rank 0 it is i32"));
    CHECK_MPI_REJECTED(par_mpi_sort(job, a, last_has(PAR_DESCENDING, PAR_ASCENDING)),
                       "keys is i32 descending, but");
    CHECK_MPI_REJECTED(
        par_mpi_sort_by_key(job, a, last_has(par_field(b, 0, PAR_RECORD(4)), b), PAR_ASCENDING),
        "values is record(4), but");
    const Operator same = parse("(x) => x");
    CHECK_MPI_REJECTED(par_mpi_sort_by_key(job, last_has(views.map({a}, same.get()), a), b, PAR_ASCENDING),
                       on_last("keys is computed, but on rank 0 it is stored"));
    CHECK_MPI_REJECTED(
        is_last() ? par_mpi_reduce(job, a, one, PAR_SUM, nullptr) : par_mpi_sort(job, a, PAR_ASCENDING),
        on_last("the function is par_mpi_reduce, but on rank 0 it is par_mpi_sort"));
    CHECK_MPI_REJECTED(par_mpi_reduce(job, a, one, last_has(PAR_MAX, PAR_SUM), nullptr),
                       "the operator is PAR_MAX, but on rank 0 it is PAR_SUM");
    CHECK_MPI_REJECTED(par_mpi_reduce(job, last_has(floats, a), one, PAR_SUM, nullptr), "the input is f32");
    CHECK_MPI_REJECTED(
        par_mpi_inclusive_scan(job, a, last_has(par_field(b, 0, PAR_U32), b), PAR_SUM, nullptr),
        "the output is u32");
    const int32_t init = last_has(2, 1);
    CHECK_MPI_REJECTED(par_mpi_inclusive_scan(job, a, b, PAR_SUM, &init),
                       on_last("init has other values than on rank 0"));
    CHECK_MPI_REJECTED(par_mpi_reduce(job, a, one, PAR_SUM, last_has<const void*>(nullptr, &init)),
                       "init is NULL, but");
    const Operator capped = parse("(a, b, most) => min(max(a, b), most)", {Column::of<int32_t>({init})});
    CHECK_MPI_REJECTED(par_mpi_reduce(job, a, one, capped.get(), nullptr), "the operator has other values");
    CHECK_MPI_REJECTED(
        par_mpi_transform_reduce(job, kSize, &a, 1, one, parse(last_has("(x) => -x", "(x) => x")).get(),
                                 PAR_SUM, nullptr),
        "the map is (x) => -x, but");
    CHECK_MPI_REJECTED(par_mpi_reduce_by_key(job, last_has(floats, a), a, {}, b, PAR_SUM, &count),
                       "keys is f32");
    CHECK_MPI_REJECTED(par_mpi_top_k(job, a, last_has(one, b), {}, PAR_ASCENDING),
                       "k is 1, but on rank 0 it is 8");
    CHECK_MPI_REJECTED(par_mpi_histogram_even(job, a, 0, init, b), "from low to high has other values");
    CHECK_MPI_REJECTED(par_mpi_histogram_even(job, a, 0, 9, last_has(one, b)), "the number of bins is 1");
    CHECK_MPI_REJECTED(par_mpi_histogram_edges(job, a, view(std::vector{0, init}), one),
                       "edges has other values");
    const std::vector<int32_t> zeros(kSize);
    CHECK_MPI_REJECTED(par_mpi_exchange(job, last_has(floats, a), view(zeros),
                                        last_has(par_field(b, 0, PAR_F32), b), &count),
                       "out is f32");
    check_unchanged();

    // An expression that spells a built-in is that built-in.
    CHECK_MPI(par_mpi_reduce(job, a, one, last_has<const par_op*>(parse("(p, q) => q + p").get(), PAR_SUM),
                             nullptr));
    CHECK(out[0] == 39 * rank_count());
}

TEST_CASE_METHOD(Arrays, "one rank's bad data or failed callback is returned on all", "[errors]") {
    std::vector<int32_t> destinations(kSize, own_rank());
    destinations[5] = last_has(-1, own_rank());
    CHECK_MPI_FAILS(par_mpi_exchange(job, a, view(destinations), b, &count), PAR_ERROR_INDEX,
                    on_last("destinations[5] is not a rank"));
    CHECK(count == 0);
    const Operator read = parse("(x, table) => checked(table[x])");
    const std::vector<int32_t> table(last_has(9, 10));
    CHECK_MPI_FAILS(par_mpi_transform_reduce(job, kSize, std::array{a, view(table)}.data(), 2, one,
                                             read.get(), PAR_SUM, nullptr),
                    PAR_ERROR_INDEX, on_last(""));
    par_op* callback = nullptr;
    conformance::require_ok(par_op_combine_callback(fail_on_last_rank, nullptr, PAR_I32, &callback));
    CHECK_MPI_FAILS(par_mpi_reduce(job, a, one, callback, nullptr), PAR_ERROR_CALLBACK, on_last(""));
    // With one element on each rank, it is only called on the ranks' totals.
    const int32_t init = 0;
    CHECK_MPI_FAILS(par_mpi_reduce(job, par_slice(a, 0, 1), one, callback, &init), PAR_ERROR_CALLBACK,
                    on_last(""));
    par_op_destroy(callback);
    CHECK(keys == Arrays().keys);
}

TEST_CASE("an exclusive scan never combines the whole array's last element", "[errors]") {
    const par_combine_fn refuse_negatives = [](void* /*user*/, void* total, const void* in, void* out,
                                               size_t count) -> int32_t {
        const std::span values(static_cast<const int32_t*>(in), count);
        if (*static_cast<int32_t*>(total) < 0 || std::ranges::min(values) < 0) return 1;
        if (out != nullptr) std::fill_n(static_cast<int32_t*>(out), count, 0);
        return 0;
    };
    par_op* op = nullptr;
    const Operator combine =
        conformance::own(par_op_combine_callback(refuse_negatives, nullptr, PAR_I32, &op), op);
    for (const size_t size : {1, 100, 1 << 14, 1 << 16}) {
        std::vector<int32_t> values(size);
        values.back() = -1;
        for (const Split& split : {even_split(size), next_split(size)}) {
            CAPTURE(split);
            Parts parts(default_job(), split);
            const par_array own = parts.part_of(Column::of(values));
            const int32_t zero = 0;
            CHECK_MPI(par_mpi_exclusive_scan(default_job(), own, own, combine.get(), &zero));
        }
    }
}

TEST_CASE_METHOD(Arrays, "one rank's bad index in a view changes no rank's data", "[errors]") {
    const std::vector<int32_t> places{0, 1, 2, 3, 4, 5, 6, last_has(9, 7)};
    const par_array permuted = views.permuted(a, view(places));
    CHECK_MPI_FAILS(par_mpi_inclusive_scan(job, a, permuted, PAR_SUM, nullptr), PAR_ERROR_INDEX,
                    on_last("out.indices[7]"));
    CHECK_MPI_FAILS(par_mpi_inclusive_scan(job, permuted, a, PAR_SUM, nullptr), PAR_ERROR_INDEX,
                    on_last("in.indices[7]"));
    CHECK_MPI_FAILS(par_mpi_top_k(job, b, permuted, {}, PAR_ASCENDING), PAR_ERROR_INDEX,
                    on_last("keys_out.indices[7] is out of range: keys_out has 8"));
    const std::vector<int32_t> zeros(kSize);
    CHECK_MPI_FAILS(par_mpi_exchange(job, a, views.permuted(view(zeros), view(places)), b, &count),
                    PAR_ERROR_INDEX, on_last("destinations.indices[7] is out of range: destinations has 8"));
    const std::vector<int32_t> table = keys;
    const Operator same = parse("(x) => x");
    CHECK_MPI_FAILS(
        par_mpi_sort_by_key(job, views.map({views.permuted(view(table), view(places))}, same.get()), a,
                            PAR_ASCENDING),
        PAR_ERROR_INDEX, on_last("keys.columns[0].indices[7]"));
    // One process checks the inner view's indices even if it reads no element.
    const par_array none =
        views.permuted(views.permuted(view(table), view(places)), par_slice(view(zeros), 0, 0));
    CHECK_MPI_FAILS(par_mpi_inclusive_scan(job, none, par_slice(b, 0, 0), PAR_SUM, nullptr), PAR_ERROR_INDEX,
                    on_last("in.columns[0].indices[7]"));
    check_unchanged();
}

TEST_CASE_METHOD(Arrays, "a lack of room on one rank gives each its own count", "[errors]") {
    const std::vector<int32_t> to_last(kSize, rank_count() - 1);
    CHECK_MPI_FAILS(par_mpi_exchange(job, a, view(to_last), one, &count), PAR_ERROR_CAPACITY,
                    on_last("out has 1 element"));
    CHECK(count == last_has<size_t>(kSize * rank_count(), 0));
    check_unchanged();
    CHECK_MPI_FAILS(par_mpi_reduce_by_key(job, a, a, {}, last_has(one, b), PAR_SUM, &count),
                    PAR_ERROR_CAPACITY, on_last(""));
    CHECK(count == kSize);
}

TEST_CASE_METHOD(Arrays, "a rank shares its own failure, also in place of a call", "[errors]") {
    CHECK_MPI(par_mpi_agree(job, PAR_OK, nullptr));
    CHECK_MPI_FAILS(par_mpi_agree(job, own_rank() == 0 ? PAR_ERROR_MEMORY : PAR_ERROR_INDEX, nullptr),
                    PAR_ERROR_MEMORY, "rank 0: PAR_ERROR_MEMORY");
    CHECK_MPI_FAILS(is_last() ? par_mpi_agree(job, PAR_ERROR_INDEX, "no input file")
                              : par_mpi_sort(job, a, PAR_ASCENDING),
                    PAR_ERROR_INDEX, on_last("no input file"));
    check_unchanged();
}

TEST_CASE_METHOD(Arrays, "a rank that abandons a scope fails the others' calls until they leave it",
                 "[errors]") {
    par_mpi_enter(job);
    if (!is_last()) {
        CHECK_MPI_FAILS(par_mpi_sort(job, a, PAR_ASCENDING), PAR_ERROR_INDEX, on_last("no input file"));
        par_mpi_enter(job);
        CHECK_MPI_FAILS(par_mpi_reduce(job, a, one, PAR_SUM, nullptr), PAR_ERROR_INDEX,
                        on_last("no input file"));
        CHECK_MPI_FAILS(par_mpi_leave(job, PAR_OK, nullptr), PAR_ERROR_INDEX, on_last("no input file"));
    }
    CHECK_MPI_FAILS(par_mpi_leave(job, last_has(PAR_ERROR_INDEX, PAR_OK), "no input file"), PAR_ERROR_INDEX,
                    on_last("no input file"));
    check_unchanged();
    CHECK_MPI_REJECTED(par_mpi_leave(job, PAR_OK, nullptr), "no par_mpi_enter");
    CHECK_MPI(par_mpi_reduce(job, a, one, PAR_SUM, nullptr));
    CHECK(out[0] == 39 * rank_count());
}

TEST_CASE_METHOD(Arrays, "an error that MPI returns is reported", "[errors]") {
    mpi_fails = true;
    CHECK_MPI_FAILS(par_mpi_sort(job, a, PAR_ASCENDING), PAR_ERROR_DEVICE, "par_mpi_sort: MPI failed: ");
    mpi_fails = false;
    check_unchanged();
}

TEST_CASE_METHOD(Arrays, "a communicator is made of any intracommunicator", "[errors]") {
    par_mpi_comm* comm = nullptr;
    CHECK_MPI_REJECTED(par_mpi_sort(nullptr, a, PAR_ASCENDING), "par_mpi_sort: comm is NULL");
    CHECK_MPI_REJECTED(par_mpi_create(MPI_COMM_NULL, nullptr, &comm), "ranks is MPI_COMM_NULL");
    CHECK_MPI_REJECTED(par_mpi_create(MPI_COMM_WORLD, nullptr, last_has<par_mpi_comm**>(nullptr, &comm)),
                       on_last("comm is NULL"));
    CHECK(comm == nullptr);

    MPI_Comm half = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, own_rank() % 2, 0, &half);
    CHECK_MPI(par_mpi_create(half, nullptr, &comm));
    MPI_Comm_free(&half);
    CHECK_MPI(par_mpi_reduce(comm, a, one, PAR_SUM, nullptr));
    CHECK(out[0] == 39 * ((rank_count() + 1 - own_rank() % 2) / 2));
    par_mpi_destroy(comm);
}
