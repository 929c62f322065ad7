// What every collective call has: its communicator's contexts and network, and one outcome on all ranks.
#pragma once

#include "network.h"
#include "par/mpi.h"
#include "table.h"
#include "terms.h"

struct par_mpi_comm {
    par_mpi_comm(libpar::mpi::Network&& its_network, par_context* its_context, par_context* its_checker,
                 std::shared_ptr<par_context> its_serial)
        : network(std::move(its_network)),
          context(its_context),
          checker(its_checker),
          serial(std::move(its_serial)) {}

    libpar::mpi::Network network;
    par_context* context;
    par_context* checker;
    std::shared_ptr<par_context> serial;
    par_switch is_gpu_aware = PAR_DEFAULT;
};

namespace libpar::mpi {

class Call {
public:
    Call(const char* name, par_mpi_comm& comm)
        : network(comm.network),
          context(comm.context),
          checker(comm.checker),
          serial(comm.serial.get()),
          terms(name),
          is_gpu_aware_(comm.is_gpu_aware) {}

    // This refuses an operand on another device than the context's, where the temporaries could not follow.
    Table operand(const char* name, const par_array& array) const;
    // A permuted output's indices are checked here, before any rank writes.
    Table output(const char* name, const par_array& array) const;
    // A zeroed array gives a table with no columns.
    Table optional_output(const char* name, const par_array& array) const;
    Table temporary(const Types& types, size_t size, uint32_t space) const {
        return Table::allocate(context, types, size, space);
    }
    // Converts a few results, and copies them to the start of the caller's output.
    void deliver(const Table& results, const Table& out) const;
    // Whether MPI can read and write memory of this space.
    bool can_send_from(uint32_t space) const;

    // These are steps. A call checks its arguments and adds its terms, and then begins.
    void begin() const { terms.require_same(network); }
    size_t first_position(size_t own_size) const { return network.sums_before({own_size})[0]; }
    size_t total_size(size_t own_size) const;

    Network& network;
    par_context* const context;  // This is the caller's, for the work on the elements.
    par_context* const checker;  // A call with the caller's arguments here checks them as one process would.
    par_context* const serial;   // This is for the work on totals and samples.
    Terms terms;

private:
    par_switch is_gpu_aware_;
};

// In a catch block, this shares the exception with the other ranks unless it is a Failure, or `network` is
// null. It records the outcome as this thread's last error, and returns its status.
par_status settle_current_exception(const char* name, Network* network) noexcept;

// Throws a Failure of this rank alone unless MPI may be called.
void require_mpi();

// Every collective entry point runs its body(call) inside this.
template <class Body>
par_status collectively(const char* name, par_mpi_comm* comm, const Body& body) noexcept {
    try {
        if (comm == nullptr) throw Failure(PAR_ERROR_ARGUMENT, "comm is NULL");
        require_mpi();
        Call call(name, *comm);
        body(call);
        check(par_wait(call.context));
        call.network.agree();
        return PAR_OK;
    } catch (...) {
        return settle_current_exception(name, comm != nullptr ? &comm->network : nullptr);
    }
}

// The same, for a body(call, found) that has a count. That is 0 after a failure, unless it is for lack of
// room.
template <class Body>
par_status collectively(const char* name, par_mpi_comm* comm, size_t* count, const Body& body) noexcept {
    size_t found = 0;
    const par_status status = collectively(name, comm, [&](Call& call) {
        if (count == nullptr) reject("count is NULL");
        body(call, found);
    });
    if (count != nullptr) *count = status == PAR_OK || status == PAR_ERROR_CAPACITY ? found : 0;
    return status;
}

}  // namespace libpar::mpi
