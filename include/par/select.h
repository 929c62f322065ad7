/* Picking elements, in their order. `out` has the input's type and any size, and what a call does not need of
 * it stays as it is. If the results do not fit, the call gives PAR_ERROR_CAPACITY and their number in
 * `*count`; after any other failure that is 0. `out` may be exactly an input, or the start of one, which a
 * call that fails leaves as it was. Any other overlap is an error.
 *
 * `count` may point into a device's memory, as to a PAR_U64 from par_alloc, so that the call need not wait.
 * Those other failures then leave it unspecified. */
#ifndef PAR_SELECT_H
#define PAR_SELECT_H

#include "par/context.h"
#include "par/op.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Keeps in[i] where keep(tested[0][i], tested[1][i], ...) is not 0; a NaN is not 0. `in` may hold records.
 * An array that `keep` only indexes may have any size; the others have in's. */
PAR_API par_status par_copy_if(par_context* context, par_array in, const par_array* tested,
                               size_t tested_count, par_array out, const par_op* keep, size_t* count);

/* Keeps the elements for which `drop` gives 0. */
PAR_API par_status par_remove_if(par_context* context, par_array in, const par_array* tested,
                                 size_t tested_count, par_array out, const par_op* drop, size_t* count);

/* As par_copy_if, and after the `*count` that are kept come the others, in their order too. So `out` has at
 * least in's size. */
PAR_API par_status par_partition(par_context* context, par_array in, const par_array* tested,
                                 size_t tested_count, par_array out, const par_op* keep, size_t* count);

/* Keeps the first of each run of equal numbers. As in a sort, -0 equals +0 and all NaNs are equal. */
PAR_API par_status par_unique(par_context* context, par_array keys, par_array out, size_t* count);

/* The same, with each kept key's value. `keys_out` may be a zeroed par_array if it is not wanted. */
PAR_API par_status par_unique_by_key(par_context* context, par_array keys, par_array values,
                                     par_array keys_out, par_array values_out, size_t* count);

#ifdef __cplusplus
}
#endif
#endif
