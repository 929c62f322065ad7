/* Searches, merges and top-k. All keys of a call have one number type, and compare as in a sort: NaNs go
 * last in both directions, and -0 equals +0. A merge of keys that are not sorted in `order` gives
 * PAR_ERROR_INDEX. A search does not check, and then gives positions that mean nothing. Positions have any
 * 32- or 64-bit integer type that can hold them. No output overlaps another array. */
#ifndef PAR_ORDERED_H
#define PAR_ORDERED_H

#include "par/sort.h"

#ifdef __cplusplus
extern "C" {
#endif

/* out[j] = how many of `sorted` go before needles[j]. */
PAR_API par_status par_lower_bound(par_context* context, par_array sorted, par_array needles, par_array out,
                                   par_order order);

/* out[j] = how many of `sorted` go before needles[j] or equal it. */
PAR_API par_status par_upper_bound(par_context* context, par_array sorted, par_array needles, par_array out,
                                   par_order order);

/* out[j] = 1 if `sorted` has needles[j], and else 0. `out` has any number type, or PAR_BOOL. */
PAR_API par_status par_binary_search(par_context* context, par_array sorted, par_array needles, par_array out,
                                     par_order order);

/* Stable: of equal keys, a's come first. `out` has as many elements as both. */
PAR_API par_status par_merge(par_context* context, par_array a, par_array b, par_array out, par_order order);

/* The values all have one type, which may be a record. */
PAR_API par_status par_merge_by_key(par_context* context, par_array a_keys, par_array a_values,
                                    par_array b_keys, par_array b_values, par_array keys_out,
                                    par_array values_out, par_order order);

/* The first k of the stable sort and their positions in `keys`, so PAR_DESCENDING gives the largest. k is
 * the outputs' size, and at most the keys'. One output may be a zeroed par_array if it is not wanted. */
PAR_API par_status par_top_k(par_context* context, par_array keys, par_array keys_out, par_array indices_out,
                             par_order order);

#ifdef __cplusplus
}
#endif
#endif
