// Each allocation, or each step of a device, fails in turn on one rank.
#include <algorithm>

#include "mpi/ranks.h"
#include "safety/allocations.h"
#include "support/test_device.h"

using namespace tests;

namespace {

constexpr size_t kSize = 3000;

bool on_any_rank(bool is_so) {
    int any = is_so ? 1 : 0;
    MPI_Allreduce(MPI_IN_PLACE, &any, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    return any != 0;
}

// A call on fresh copies of the same arrays. Each key is a function of its value, so a sort that parted them
// would show.
class Attempt {
public:
    using Make = std::function<par_status(const Job&, Attempt&)>;

    Attempt(const Job& job, Parts::Strides strides) : parts(job, even_split(kSize), strides) {
        Column all_keys(PAR_F32, kSize);
        Column all_values(PAR_U32, kSize);
        Column all_ranks(PAR_U8, kSize);
        for (uint32_t j = 0; j < kSize; ++j) {
            all_keys.set(j, key_of(j));
            all_values.set(j, j);
            all_ranks.set(j, static_cast<uint8_t>(j / 1700 + j % 2));
        }
        keys = parts.part_of(all_keys);
        values = parts.part_of(all_values);
        ranks = parts.part_of(all_ranks);
        out = parts.copy_of(Column(PAR_F32, kSize));
        counts = parts.copy_of(Column(PAR_U32, 10));
        // Its second key comes from an array that no sort moves.
        tuples = parts.views.zip({keys, parts.views.map({ranks}, last_bit_.get())});
    }

    std::vector<std::byte> results() const {
        std::vector<std::byte> all;
        for (const par_array& array : {keys, values, out, counts})
            std::ranges::copy(parts.read(array).bytes, std::back_inserter(all));
        return all;
    }

    bool holds_all_elements() const {
        const auto all_keys = values_of<float>(gathered(parts.read(keys)));
        auto all_values = values_of<uint32_t>(gathered(parts.read(values)));
        const bool are_paired = std::ranges::equal(all_keys, all_values, {}, {}, key_of);
        std::ranges::sort(all_values);
        return are_paired && all_values.back() == kSize - 1 &&
               std::ranges::adjacent_find(all_values) == all_values.end();
    }

    Parts parts;
    par_array keys, values, ranks, out, counts, tuples;
    size_t count = 0;

private:
    static float key_of(uint32_t value) { return static_cast<float>(value * 7919 % 1009) / 3; }

    conformance::Operator last_bit_ = conformance::parse("(x) => x & 1");
};

const std::vector<std::pair<std::string, Attempt::Make>> kCalls{
    {"sort by key",
     [](const Job& job, Attempt& a) { return par_mpi_sort_by_key(job, a.keys, a.values, PAR_ASCENDING); }},
    {"sort of tuples",
     [](const Job& job, Attempt& a) { return par_mpi_sort_by_key(job, a.tuples, a.values, PAR_DESCENDING); }},
    {"scan",
     [](const Job& job, Attempt& a) {
         return par_mpi_inclusive_scan(job, a.keys, par_slice(a.out, 0, a.keys.size), PAR_SUM, nullptr);
     }},
    {"reduce",
     [](const Job& job, Attempt& a) {
         return par_mpi_reduce(job, a.values, par_slice(a.out, 0, 1), PAR_SUM, nullptr);
     }},
    {"reduce by key",
     [](const Job& job, Attempt& a) {
         return par_mpi_reduce_by_key(job, a.ranks, a.keys, {}, a.out, PAR_SUM, &a.count);
     }},
    {"top-k",
     [](const Job& job, Attempt& a) {
         return par_mpi_top_k(job, a.keys, par_slice(a.out, 0, 10), a.counts, PAR_ASCENDING);
     }},
    {"histogram",
     [](const Job& job, Attempt& a) { return par_mpi_histogram_even(job, a.keys, 0, 300, a.counts); }},
    {"exchange",
     [](const Job& job, Attempt& a) { return par_mpi_exchange(job, a.keys, a.ranks, a.out, &a.count); }}};

// run_with_fault(step, call) makes that step fail on this rank, and returns whether the call got as far.
void check_faults(const Job& job, Parts::Strides strides,
                  const std::function<bool(size_t, const std::function<void()>&)>& run_with_fault) {
    for (const auto& entry : kCalls) {
        const std::string& name = entry.first;
        Attempt faultless(job, strides);
        CHECK_MPI(entry.second(job, faultless));
        const std::vector<std::byte> expected = faultless.results();
        size_t failures = 0;
        // The ranks take turns, and a long call leaves out some of its later steps. A plain sort leaves out
        // none.
        for (size_t step = 0, unreached = 0, turn = 0; unreached < static_cast<size_t>(rank_count());
             step += name == "sort by key" ? 1 : 1 + step / 32, ++turn) {
            const auto victim = static_cast<int>(turn % rank_count());
            CAPTURE(name, step, victim);
            Attempt attempt(job, strides);
            par_status status = PAR_OK;
            const auto call = [&] { status = entry.second(job, attempt); };
            const bool has_struck = own_rank() == victim ? run_with_fault(step, call) : (call(), false);
            unreached = on_any_rank(has_struck) ? 0 : unreached + 1;

            CHECK(values_of<int32_t>(gathered(Column::of<int32_t>({status}))) ==
                  std::vector(rank_count(), status));
            CHECK(attempt.holds_all_elements());
            if (status != PAR_OK) {
                ++failures;
                CHECK((status == PAR_ERROR_MEMORY || status == PAR_ERROR_DEVICE));
                CHECK_CONTAINS(par_mpi_last_error(), "rank " + std::to_string(victim) + ": ");
                CHECK_MPI(entry.second(job, attempt));
            }
            CHECK((attempt.results() == expected));
        }
        CAPTURE(name);
        CHECK(failures > 0);
    }
}

}  // namespace

TEST_CASE("a rank that runs out of memory fails the call on all, which can then be repeated", "[faults]") {
    const bool is_final = GENERATE(false, true);
    const Job job("cpp");
    check_faults(job, is_final ? Parts::Strides::kNone : Parts::Strides::kSome,
                 [&](size_t step, const auto& call) {
                     par_trim(job.context());
                     return run_short_of_memory({step, is_final}, call);
                 });
}

TEST_CASE("a rank whose device fails a step fails the call on all, which can then be repeated", "[faults]") {
    const Failure failure = GENERATE(Failure::kOutOfMemory, Failure::kQueued);
    const Job job("testdev");
    DeviceControl& control = fresh_control();
    check_faults(job, Parts::Strides::kSome, [&](size_t step, const auto& call) {
        control.failure = failure;
        control.failing_step = control.steps + step;
        call();
        return control.steps > std::exchange(control.failing_step, SIZE_MAX);
    });
    CHECK(control.live_allocations == 0);
}

TEST_CASE("a rank that has no memory for its communicator fails on all", "[faults]") {
    size_t failures = 0;
    for (bool has_struck = true; has_struck;) {
        par_mpi_comm* comm = nullptr;
        par_status status = PAR_OK;
        const auto create = [&] { status = par_mpi_create(MPI_COMM_WORLD, nullptr, &comm); };
        has_struck =
            on_any_rank(own_rank() == 1 ? run_short_of_memory({failures, true}, create) : (create(), false));
        CHECK(status == (has_struck ? PAR_ERROR_MEMORY : PAR_OK));
        CHECK((comm == nullptr) == has_struck);
        par_mpi_destroy(comm);
        failures += has_struck ? 1 : 0;
    }
    CHECK(failures > 0);
}
