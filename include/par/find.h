/* Questions about all the elements. `test` takes an argument for each column of `in`, and holds where it
 * does not give 0. If it is NULL, the element itself is tested. Each call reads all of `in`. */
#ifndef PAR_FIND_H
#define PAR_FIND_H

#include "par/op.h"
#include "par/sort.h"

#ifdef __cplusplus
extern "C" {
#endif

/* *position = the first at which `test` holds, or in's size if there is none. */
PAR_API par_status par_find_if(par_context* context, par_array in, const par_op* test, size_t* position);

/* These set *answer to 1 or 0. */
PAR_API par_status par_any_of(par_context* context, par_array in, const par_op* test, int32_t* answer);
PAR_API par_status par_all_of(par_context* context, par_array in, const par_op* test, int32_t* answer);

/* Whether par_sort would leave the keys as they are. */
PAR_API par_status par_is_sorted(par_context* context, par_array keys, par_order order, int32_t* answer);

#ifdef __cplusplus
}
#endif
#endif
