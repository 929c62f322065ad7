// The entry points that make a communicator, and those that have no elements.
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <optional>

#include "call.h"

using namespace libpar::mpi;

namespace {

constexpr int kMostCpus = 8192;

// Gives the most ranks of the machine that may run on any one of this rank's CPUs. That is 1 if the launcher
// has bound each to CPUs of its own.
uint32_t ranks_on_own_cpus(MPI_Comm machine) {
    std::array<cpu_set_t, kMostCpus / CPU_SETSIZE> own{};
    sched_getaffinity(0, sizeof own, own.data());
    std::array<uint16_t, kMostCpus> ranks_on_cpu{};
    for (int cpu = 0; cpu < kMostCpus; ++cpu)
        ranks_on_cpu[cpu] = CPU_ISSET_S(cpu, sizeof own, own.data()) ? 1 : 0;
    Network::check_mpi(
        MPI_Allreduce(MPI_IN_PLACE, ranks_on_cpu.data(), kMostCpus, MPI_UINT16_T, MPI_SUM, machine));
    uint16_t most = 1;
    for (int cpu = 0; cpu < kMostCpus; ++cpu) {
        if (CPU_ISSET_S(cpu, sizeof own, own.data())) most = std::max(most, ranks_on_cpu[cpu]);
    }
    return most;
}

void share_machine(MPI_Comm ranks) {
    // A communicator of some of the machine's ranks does not undo what one of all of them has found.
    static std::atomic<int> most_ranks_seen = 1;
    MPI_Comm comm = MPI_COMM_NULL;
    Network::check_mpi(MPI_Comm_split_type(ranks, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &comm));
    const Network machine(comm);
    const uint32_t on_cpus = ranks_on_own_cpus(comm);
    if (machine.ranks() <= most_ranks_seen) return;
    most_ranks_seen = machine.ranks();
    check(par_share_machine(machine.rank(), machine.ranks(), on_cpus));
}

MPI_Comm duplicate(MPI_Comm ranks) {
    require_mpi();
    if (ranks == MPI_COMM_NULL) throw Failure(PAR_ERROR_ARGUMENT, "ranks is MPI_COMM_NULL");
    int is_inter = 0;
    Network::check_mpi(MPI_Comm_test_inter(ranks, &is_inter));
    if (is_inter != 0) throw Failure(PAR_ERROR_ARGUMENT, "ranks is an intercommunicator");
    MPI_Comm own = MPI_COMM_NULL;
    Network::check_mpi(MPI_Comm_dup(ranks, &own));
    return own;
}

std::shared_ptr<par_context> serial_context() {
    const par_options options{.struct_size = sizeof options, .backend = "builtin", .host_backend = "builtin"};
    par_context* context = nullptr;
    check(par_context_create(&options, &context));
    return {context, par_context_destroy};
}

void share(const Call& call, par_status status, const char* message) {
    // A rank that is in another call would take a lack of room for its own, and try again alone.
    const par_status shared = status == PAR_ERROR_CAPACITY ? PAR_ERROR_ARGUMENT : status;
    if (status != PAR_OK)
        call.network.agree({shared, message != nullptr ? message : par_status_name(status)});
    call.begin();
}

}  // namespace

par_status par_mpi_create(MPI_Comm ranks, par_context* context, par_mpi_comm** comm) {
    if (comm != nullptr) *comm = nullptr;
    std::optional<Network> network;
    try {
        MPI_Comm own = duplicate(ranks);
        network.emplace(own);
        share_machine(own);
        if (comm == nullptr) reject("comm is NULL");
        par_context* checker = nullptr;
        check(par_checking_context(&checker));
        // The new object is allocated before its members are moved there, and nothing can fail after that.
        auto made = std::make_unique<par_mpi_comm>(std::move(*network), context, checker, serial_context());
        made->network.agree();
        *comm = made.release();
        return PAR_OK;
    } catch (...) {
        return settle_current_exception(__func__, network ? &*network : nullptr);
    }
}

void par_mpi_destroy(par_mpi_comm* comm) { delete comm; }

void par_mpi_set_gpu_aware(par_mpi_comm* comm, par_switch is_aware) {
    if (comm != nullptr) comm->is_gpu_aware = is_aware;
}

par_status par_mpi_agree(par_mpi_comm* comm, par_status status, const char* message) {
    return collectively(__func__, comm, [&](Call& call) { share(call, status, message); });
}

void par_mpi_enter(par_mpi_comm* comm) {
    if (comm != nullptr) ++comm->network.open_scopes;
}

par_status par_mpi_leave(par_mpi_comm* comm, par_status status, const char* message) {
    return collectively(__func__, comm, [&](Call& call) {
        if (call.network.open_scopes == 0) reject("no par_mpi_enter has come before it");
        // A rank that has skipped an inner scope must not leave the outer one in its place.
        call.terms.add_number("the number of open scopes", call.network.open_scopes--);
        share(call, status, message);
    });
}

par_status par_mpi_locate(par_mpi_comm* comm, size_t size, size_t* first, size_t* total) {
    return collectively(__func__, comm, [&](Call& call) {
        call.begin();
        const size_t before = call.first_position(size);
        const size_t all = call.total_size(size);
        if (first != nullptr) *first = before;
        if (total != nullptr) *total = all;
    });
}
