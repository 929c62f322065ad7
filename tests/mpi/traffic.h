// Counts what this rank gives to MPI, through its profiling interface.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

namespace tests {

struct Traffic {
    size_t collectives = 0;
    size_t collective_bytes = 0;  // in this rank's send buffers
    size_t doublings = 0;         // These are the rounds of the scans over the ranks.
    size_t doubling_bytes = 0;
    size_t element_bytes = 0;
    std::vector<const void*> element_buffers;
};

Traffic traffic_of(const std::function<void()>& work);

// While this is set, MPI_Allreduce returns an error, as under MPI_ERRORS_RETURN.
inline bool mpi_fails = false;

// This is what the MPI answers when it is asked whether it takes HIP's memory.
inline bool mpi_takes_hip_memory = false;

}  // namespace tests
