// A process shares the machine as its first communicator finds it, so each case has a launch of its own.
// The plugin `wide` stands for a runtime that sees 64 CPUs, and `testdev` has two devices.
#include <sched.h>

#include "mpi/ranks.h"

using namespace tests;
using conformance::create_context;

namespace {

uint32_t device_index(const char* backend) {
    par_device_info device{.struct_size = sizeof device};
    conformance::require_ok(par_context_device(create_context({.backend = backend}).get(), &device));
    return device.index;
}

uint32_t threads_of_wide(uint32_t wanted = 0) {
    return describe(create_context({.backend = "wide", .threads = wanted}).get()).threads;
}

}  // namespace

TEST_CASE("ranks that are not bound each take their share of the machine", "[unbound]") {
    const uint32_t all_threads = threads_of_wide();
    const size_t all_scratch = describe(create_context({}).get()).scratch_limit;
    CHECK(device_index("testdev") == 0);
    const Job job("host");
    // A communicator of one rank changes nothing.
    par_mpi_comm* alone = nullptr;
    CHECK_MPI(par_mpi_create(MPI_COMM_SELF, nullptr, &alone));
    par_mpi_destroy(alone);

    CHECK(threads_of_wide() == std::max(all_threads / 2, 1U));
    CHECK(threads_of_wide(5) == 5);
    CHECK(describe(nullptr).scratch_limit == all_scratch / 2);
    CHECK(device_index("testdev") == static_cast<uint32_t>(own_rank()));
    CHECK(device_index("testdev:0") == 0);

    const Job on_device("testdev");
    const Job on_first_device("testdev:0");
    Parts parts(on_first_device, even_split(10));
    CHECK_MPI_FAILS(par_mpi_sort(on_device, parts.part_of(Column(PAR_I32, 10)), PAR_ASCENDING),
                    PAR_ERROR_ARGUMENT, "rank 1: keys is not on the device of the communicator's context");
}

TEST_CASE("ranks that the launcher has bound keep all their CPUs", "[bound]") {
    par_mpi_comm* too_early = nullptr;
    CHECK_MPI_FAILS(par_mpi_create(MPI_COMM_WORLD, nullptr, &too_early), PAR_ERROR_UNAVAILABLE,
                    "MPI_Init has not been called");
    const int rank = own_rank();
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    if (CPU_COUNT(&allowed) < 2) SKIP_TEST("it needs two CPUs");
    const uint32_t all_threads = threads_of_wide();
    for (int cpu = 0, seen = 0; cpu < CPU_SETSIZE; ++cpu) {
        if (CPU_ISSET(cpu, &allowed) && seen++ % 2 != rank) CPU_CLR(cpu, &allowed);
    }
    sched_setaffinity(0, sizeof allowed, &allowed);
    const Job job("host");
    // Only a cgroup's quota gives fewer than 64, and that is shared however the ranks are bound.
    CHECK(threads_of_wide() == (all_threads == 64 ? 64 : std::max(all_threads / 2, 1U)));
}
