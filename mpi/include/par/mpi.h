/* libpar's calls on an array that is spread over MPI ranks. Each rank passes its own part, which may be
 * empty, and the whole array is the parts in the order of the ranks. The results are those of the call of the
 * same name on that whole array. docs/mpi.md has the rules.
 *
 * A function that takes a par_mpi_comm and returns a status is collective: all ranks call it, in the same
 * order, and all get the same status. One thread at a time may use a par_mpi_comm. */
#ifndef PAR_MPI_H
#define PAR_MPI_H

#include <mpi.h>

#include "par/par.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct par_mpi_comm par_mpi_comm;

/* This is collective too. It duplicates `ranks`, and has the ranks of each machine share that, as
 * par_share_machine says. Each rank's own work runs in `context`, which may be NULL, and must outlive the
 * result. */
PAR_API par_status par_mpi_create(MPI_Comm ranks, par_context* context, par_mpi_comm** comm);

/* It may come before or after MPI_Finalize. NULL is ignored. */
PAR_API void par_mpi_destroy(par_mpi_comm* comm);

/* Says whether this rank's MPI takes device memory. With PAR_DEFAULT, that MPI is asked. */
PAR_API void par_mpi_set_gpu_aware(par_mpi_comm* comm, par_switch is_aware);

/* This thread's last failure of a par_mpi function, with the rank that it came from. Never NULL. */
PAR_API const char* par_mpi_last_error(void);

/* Returns the `status` of the lowest rank whose own is not PAR_OK, and its `message`, which may be NULL, is
 * then the last error. A rank that has failed may also call this in place of the others' next call.
 * PAR_ERROR_CAPACITY becomes PAR_ERROR_ARGUMENT, since it comes with no counts. */
PAR_API par_status par_mpi_agree(par_mpi_comm* comm, par_status status, const char* message);

/* These enclose work that a rank may abandon at any point, and may be nested. par_mpi_leave is par_mpi_agree,
 * but a rank that passes it a failure waits there for the others to leave, and all their calls on `comm`
 * return that failure until they do. */
PAR_API void par_mpi_enter(par_mpi_comm* comm);
PAR_API par_status par_mpi_leave(par_mpi_comm* comm, par_status status, const char* message);

/* Gives the position in the whole array of a part of this size, and the whole array's size. Either pointer
 * may be NULL. */
PAR_API par_status par_mpi_locate(par_mpi_comm* comm, size_t size, size_t* first, size_t* total);

/* Stable, and each rank keeps its number of elements. After a failure the ranks together still hold all the
 * elements, each value beside its key. No column may be permuted. */
PAR_API par_status par_mpi_sort(par_mpi_comm* comm, par_array keys, par_order order);
PAR_API par_status par_mpi_sort_by_key(par_mpi_comm* comm, par_array keys, par_array values, par_order order);

/* Each rank gets its own part of the results. All pass the same `init`, which is used once. */
PAR_API par_status par_mpi_inclusive_scan(par_mpi_comm* comm, par_array in, par_array out, const par_op* op,
                                          const void* init);
PAR_API par_status par_mpi_exclusive_scan(par_mpi_comm* comm, par_array in, par_array out, const par_op* op,
                                          const void* init);

/* Every rank gets the result. */
PAR_API par_status par_mpi_reduce(par_mpi_comm* comm, par_array in, par_array out, const par_op* op,
                                  const void* init);

/* `size` is this rank's. The map's `i`, or a callback's `first`, is the position in the whole array. An index
 * into an input counts from the start of what this rank passes. */
PAR_API par_status par_mpi_transform_reduce(par_mpi_comm* comm, size_t size, const par_array* in,
                                            size_t in_count, par_array out, const par_op* map,
                                            const par_op* combine, const void* init);

/* A run's result goes to the rank that has its last element. `count` is a host pointer, and gets this rank's
 * number of results, also after PAR_ERROR_CAPACITY. After any other failure that is 0. */
PAR_API par_status par_mpi_reduce_by_key(par_mpi_comm* comm, par_array keys, par_array values,
                                         par_array keys_out, par_array values_out, const par_op* op,
                                         size_t* count);

/* Every rank gets all k keys, and their positions in the whole array. */
PAR_API par_status par_mpi_top_k(par_mpi_comm* comm, par_array keys, par_array keys_out,
                                 par_array indices_out, par_order order);

/* Every rank gets all the counts, whose type must hold the whole array's size. */
PAR_API par_status par_mpi_histogram_even(par_mpi_comm* comm, par_array in, double low, double high,
                                          par_array counts);
PAR_API par_status par_mpi_histogram_edges(par_mpi_comm* comm, par_array in, par_array edges,
                                           par_array counts);

/* Sends in[j] to the rank destinations[j], an integer of any type. `out` gets what is sent to this rank, in
 * the whole array's order. It has in's type and any size, and does not overlap it. `count` is as in
 * par_mpi_reduce_by_key. PAR_ERROR_CAPACITY, and PAR_ERROR_INDEX for a destination that is no rank, come
 * before anything is sent. */
PAR_API par_status par_mpi_exchange(par_mpi_comm* comm, par_array in, par_array destinations, par_array out,
                                    size_t* count);

#ifdef __cplusplus
}
#endif
#endif
