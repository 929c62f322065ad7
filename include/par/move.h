/* Moving and making elements. Indices have any 32- or 64-bit integer type. One that is out of range gives
 * PAR_ERROR_INDEX, and touches nothing out of range. An output overlaps no input. */
#ifndef PAR_MOVE_H
#define PAR_MOVE_H

#include "par/context.h"
#include "par/op.h"

#ifdef __cplusplus
extern "C" {
#endif

/* out[j] = in[indices[j]]. `in` and `out` have one type, which may be a record. */
PAR_API par_status par_gather(par_context* context, par_array in, par_array indices, par_array out);

/* out[indices[j]] = in[j], so an index that repeats keeps its last value. The other elements of `out` stay as
 * they are, and after a bad index all of them do. */
PAR_API par_status par_scatter(par_context* context, par_array in, par_array indices, par_array out);

/* The same, but faster, for a caller who vouches that no index repeats. One that does gets a mix of its
 * values' bytes. */
PAR_API par_status par_scatter_unique(par_context* context, par_array in, par_array indices, par_array out);

/* These two skip each j for which mask[j] is 0, whatever its index. A zeroed par_array for `mask` skips none.
 * Their indices may be integers of any type. */

/* As par_scatter. */
PAR_API par_status par_scatter_if(par_context* context, par_array in, par_array indices, par_array mask,
                                  par_array out);

/* A float sum is faster with this flag, but its last bits then depend on the backend and its threads. */
enum { PAR_ANY_ORDER = 1 };

/* out[indices[j]] = out[indices[j]] OP in[j]: a group-by with no sort, into fewer than 2^31 groups. `op` is a
 * built-in other than a product of floats, or spells one for each column. The results do not depend on the
 * elements' order, even for float sums (docs/catalogue.md). `flags` is 0 or PAR_ANY_ORDER. */
PAR_API par_status par_scatter_reduce(par_context* context, par_array in, par_array indices, par_array mask,
                                      par_array out, const par_op* op, uint32_t flags);

/* `value` is a host pointer to one element of out's type, which may be a record. */
PAR_API par_status par_fill(par_context* context, par_array out, const void* value);

/* out[i] = start + i * step, computed in out's type. Each is a host pointer to one number of that type,
 * or NULL for 0 and 1. */
PAR_API par_status par_sequence(par_context* context, par_array out, const void* start, const void* step);

#ifdef __cplusplus
}
#endif
#endif
