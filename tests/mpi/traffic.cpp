#include "mpi/traffic.h"

#include <mpi.h>

#include <utility>

namespace {

tests::Traffic counted;

size_t bytes_of(int count, MPI_Datatype type) {
    int size = 0;
    PMPI_Type_size(type, &size);
    return static_cast<size_t>(count) * size;
}

void count_collective(size_t bytes) {
    ++counted.collectives;
    counted.collective_bytes += bytes;
}

}  // namespace

tests::Traffic tests::traffic_of(const std::function<void()>& work) {
    counted = {};
    work();
    return std::exchange(counted, {});
}

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name): MPI's
// names
#pragma GCC visibility push(default)
extern "C" {

int MPIX_Query_hip_support() { return tests::mpi_takes_hip_memory ? 1 : 0; }

int MPI_Allreduce(const void* in, void* out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
    count_collective(bytes_of(count, type));
    return tests::mpi_fails ? MPI_ERR_OTHER : PMPI_Allreduce(in, out, count, type, op, comm);
}

int MPI_Bcast(void* data, int count, MPI_Datatype type, int root, MPI_Comm comm) {
    count_collective(bytes_of(count, type));
    return PMPI_Bcast(data, count, type, root, comm);
}

int MPI_Allgather(const void* in, int in_count, MPI_Datatype in_type, void* out, int out_count,
                  MPI_Datatype out_type, MPI_Comm comm) {
    count_collective(bytes_of(in_count, in_type));
    return PMPI_Allgather(in, in_count, in_type, out, out_count, out_type, comm);
}

int MPI_Alltoall(const void* in, int in_count, MPI_Datatype in_type, void* out, int out_count,
                 MPI_Datatype out_type, MPI_Comm comm) {
    int ranks = 0;
    PMPI_Comm_size(comm, &ranks);
    count_collective(bytes_of(in_count * ranks, in_type));
    return PMPI_Alltoall(in, in_count, in_type, out, out_count, out_type, comm);
}

int MPI_Sendrecv(const void* in, int in_count, MPI_Datatype in_type, int to, int to_tag, void* out,
                 int out_count, MPI_Datatype out_type, int from, int from_tag, MPI_Comm comm,
                 MPI_Status* status) {
    ++counted.doublings;
    counted.doubling_bytes += bytes_of(in_count, in_type);
    return PMPI_Sendrecv(in, in_count, in_type, to, to_tag, out, out_count, out_type, from, from_tag, comm,
                         status);
}

int MPI_Isend(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
              MPI_Request* request) {
    counted.element_bytes += bytes_of(count, type);
    counted.element_buffers.push_back(data);
    return PMPI_Isend(data, count, type, to, tag, comm, request);
}
}
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
