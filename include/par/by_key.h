/* Work on each run of equal neighbouring keys. Keys are numbers; as in a sort, -0 equals +0 and all NaNs
 * are equal. Operators, the accumulator and a scan's `init` are as in par/scan.h, for each run.
 *
 * An output with an element for each run may have any size, and the rest of it stays as it is. `keys_out`
 * gets each run's first key; it has the keys' type, or is a zeroed par_array if it is not wanted. `*count` is
 * the number of runs, also if they do not fit, which gives PAR_ERROR_CAPACITY. After any other failure it is
 * 0. It may be on a device, as in par/select.h. */
#ifndef PAR_BY_KEY_H
#define PAR_BY_KEY_H

#include "par/context.h"
#include "par/op.h"

#ifdef __cplusplus
extern "C" {
#endif

/* No output overlaps another array. */
PAR_API par_status par_reduce_by_key(par_context* context, par_array keys, par_array values,
                                     par_array keys_out, par_array values_out, const par_op* op,
                                     size_t* count);

/* `lengths_out` has any 32- or 64-bit integer type that can hold the number of keys. */
PAR_API par_status par_run_length_encode(par_context* context, par_array keys, par_array keys_out,
                                         par_array lengths_out, size_t* count);

/* `out` has the keys' size. It may be exactly `values` or `keys`; any other overlap is an error. */
PAR_API par_status par_inclusive_scan_by_key(par_context* context, par_array keys, par_array values,
                                             par_array out, const par_op* op, const void* init);
PAR_API par_status par_exclusive_scan_by_key(par_context* context, par_array keys, par_array values,
                                             par_array out, const par_op* op, const void* init);

#ifdef __cplusplus
}
#endif
#endif
