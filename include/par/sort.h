/* Sorts. All are stable, descending ones too. NaNs go last in both directions, -0 equals +0, and every
 * element keeps its bits. Scratch is about one copy of the data. A sort that fails still holds all its
 * elements, each value beside its key. No two arrays of a call may overlap. */
#ifndef PAR_SORT_H
#define PAR_SORT_H

#include "par/array.h"
#include "par/context.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef int32_t par_order;
enum { PAR_ASCENDING = 0, PAR_DESCENDING = 1 };

/* If it cannot get scratch for a plain array, it works in place on one thread. */
PAR_API par_status par_sort(par_context* context, par_array keys, par_order order);

/* Moves each value, of any type or record, with its key. */
PAR_API par_status par_sort_by_key(par_context* context, par_array keys, par_array values, par_order order);

/* Leaves the keys as they are; keys[indices[0]], keys[indices[1]], ... is their sorted order.
 * `indices` has any 32- or 64-bit integer type that can hold them. */
PAR_API par_status par_argsort(par_context* context, par_array keys, par_array indices, par_order order);

/* Returns 1 if `a` goes before `b`, 0 if not, or a negative value to end the sort with PAR_ERROR_CALLBACK.
 * It is called from several threads at once, and may be given copies of the elements. */
typedef int32_t (*par_less_fn)(void* user, const void* a, const void* b);

/* Sorts elements of any type on the host. If `less` is no strict weak order, some permutation results. */
PAR_API par_status par_sort_by_comparison(par_context* context, par_array records, par_less_fn less,
                                          void* user);

#ifdef __cplusplus
}
#endif
#endif
