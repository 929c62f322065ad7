#include "call.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstdio>
#include <new>

namespace libpar::mpi {
namespace {

thread_local std::array<char, sizeof(Failure) + 64> last_error{};

Failure current_failure() noexcept {
    try {
        throw;
    } catch (const par::error& error) {
        return {error.status(), error.what()};
    } catch (const std::bad_alloc&) {
        return {PAR_ERROR_MEMORY, "out of memory"};
    } catch (const std::length_error&) {
        return {PAR_ERROR_MEMORY, "out of memory"};
    } catch (const std::exception& exception) {
        return {PAR_ERROR_INTERNAL, exception.what()};
    } catch (...) {
        return {PAR_ERROR_INTERNAL, "an unknown exception"};
    }
}

par_device_info device_of(par_context* context) {
    par_device_info device{.struct_size = sizeof device};
    check(par_context_device(context, &device));
    return device;
}

// These are extensions, which an MPI of another version lacks.
bool mpi_says(const char* query) {
    const auto function = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, query));
    return function != nullptr && function() == 1;
}

}  // namespace

Table Call::operand(const char* name, const par_array& array) const {
    Table table(name, array);
    if (table.space() != 0 && table.space() != device_of(context).space)
        reject(name,
               " is not on the device of the communicator's context; allocate it after par_mpi_create, or "
               "give that "
               "a context that names the device, as in \"cuda:0\"");
    return table;
}

Table Call::output(const char* name, const par_array& array) const {
    Table out = operand(name, array);
    if (out.permuted() == 0) return out;
    // Writing no element through the view still checks all its indices.
    std::vector<par_array> nothing;
    for (const par_type type : out.types())
        nothing.push_back(par_host_array(nullptr, 0, type != 0 ? type : par_type{PAR_U8}));
    check(par_copy(context, Table(std::move(nothing), 0), out.window(0, 0)), "out.columns[0]", name);
    return out;
}

Table Call::optional_output(const char* name, const par_array& array) const {
    return is_zeroed(array) ? Table() : output(name, array);
}

void Call::deliver(const Table& results, const Table& out) const {
    if (std::ranges::all_of(out.columns(), is_zeroed)) return;
    check(par_copy(out.space() != 0 ? context : serial, results.converted(out.types()),
                   out.slice(0, results.size())));
}

bool Call::can_send_from(uint32_t space) const {
    if (space == 0 || is_gpu_aware_ != PAR_DEFAULT) return space == 0 || is_gpu_aware_ == PAR_ON;
    const std::string_view backend = device_of(context).backend;
    // MPICH says "hip" where Open MPI says "rocm".
    return (backend == "cuda" && mpi_says("MPIX_Query_cuda_support")) ||
           (backend == "hip" && (mpi_says("MPIX_Query_hip_support") || mpi_says("MPIX_Query_rocm_support")));
}

size_t Call::total_size(size_t own_size) const {
    uint64_t total = own_size;
    network.sum({&total, 1});
    return total;
}

par_status settle_current_exception(const char* name, Network* network) noexcept {
    Failure outcome;
    try {
        try {
            throw;
        } catch (const Failure&) {
            throw;
        } catch (...) {
            outcome = current_failure();
        }
        if (network != nullptr) network->agree(outcome);
    } catch (const Failure& settled) {
        outcome = settled;
    }
    if (outcome.rank >= 0) {
        std::snprintf(last_error.data(), last_error.size(), "%s: rank %d: %s", name, outcome.rank,
                      outcome.cause.data());
    } else {
        std::snprintf(last_error.data(), last_error.size(), "%s: %s", name, outcome.cause.data());
    }
    return outcome.status;
}

void require_mpi() {
    int is_initialized = 0;
    int is_finalized = 0;
    MPI_Initialized(&is_initialized);
    MPI_Finalized(&is_finalized);
    if (is_initialized == 0) throw Failure(PAR_ERROR_UNAVAILABLE, "MPI_Init has not been called");
    if (is_finalized != 0) throw Failure(PAR_ERROR_UNAVAILABLE, "MPI_Finalize has been called");
}

}  // namespace libpar::mpi

const char* par_mpi_last_error() { return libpar::mpi::last_error.data(); }
