/* Picking elements, in their order. `out` has the input's type and at least its size, and overlaps no
 * input. What a call does not need of it stays as it is. `*count` is 0 after a failure. */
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

/* The same, and after the `*count` that are kept come the others, in their order too. */
PAR_API par_status par_partition(par_context* context, par_array in, const par_array* tested,
                                 size_t tested_count, par_array out, const par_op* keep, size_t* count);

/* Keeps the first of each run of equal numbers. As in a sort, -0 equals +0 and all NaNs are equal. */
PAR_API par_status par_unique(par_context* context, par_array keys, par_array out, size_t* count);

#ifdef __cplusplus
}
#endif
#endif
