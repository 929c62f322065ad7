/* Operations on sorted keys, as the C++ standard library defines them: of a key that is m times in `a` and n
 * times in `b`, they keep max(m, n), min(m, n), m - n and |m - n|. Keys and their order are as in
 * par/ordered.h, and `out` and `*count` as in par/select.h. No call works in place. */
#ifndef PAR_SETS_H
#define PAR_SETS_H

#include "par/sort.h"

#ifdef __cplusplus
extern "C" {
#endif

PAR_API par_status par_set_union(par_context* context, par_array a, par_array b, par_array out,
                                 par_order order, size_t* count);
PAR_API par_status par_set_intersection(par_context* context, par_array a, par_array b, par_array out,
                                        par_order order, size_t* count);
PAR_API par_status par_set_difference(par_context* context, par_array a, par_array b, par_array out,
                                      par_order order, size_t* count);
PAR_API par_status par_set_symmetric_difference(par_context* context, par_array a, par_array b, par_array out,
                                                par_order order, size_t* count);

#ifdef __cplusplus
}
#endif
#endif
