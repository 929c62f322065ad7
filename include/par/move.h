/* Moving and making elements. Indices have any 32- or 64-bit integer type. One that is out of range gives
 * PAR_ERROR_INDEX, and touches nothing out of range. An output overlaps no input. */
#ifndef PAR_MOVE_H
#define PAR_MOVE_H

#include "par/array.h"
#include "par/context.h"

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

/* `value` is a host pointer to one element of out's type, which may be a record. */
PAR_API par_status par_fill(par_context* context, par_array out, const void* value);

/* out[i] = start + i * step, computed in out's type. Each is a host pointer to one number of that type,
 * or NULL for 0 and 1. */
PAR_API par_status par_sequence(par_context* context, par_array out, const void* start, const void* step);

#ifdef __cplusplus
}
#endif
#endif
