/* Scans (prefix sums). Inputs are converted to the output's type, which is the accumulator's, except where
 * a built-in would lose their values so (docs/algorithms.md).
 * `op` need only be associative. `init` is NULL or a host pointer to one value of the output's type, used
 * once, leftmost. `out` may be exactly `in` (same address, stride and element size); any other overlap
 * is an error. */
#ifndef PAR_SCAN_H
#define PAR_SCAN_H

#include "par/context.h"
#include "par/op.h"

#ifdef __cplusplus
extern "C" {
#endif

/* out[i] = init OP in[0] OP ... OP in[i] */
PAR_API par_status par_inclusive_scan(par_context* context, par_array in, par_array out, const par_op* op,
                                      const void* init);

/* out[0] = init, out[i] = init OP in[0] OP ... OP in[i - 1].
 * Without `init` a built-in starts from its identity, and any other operator is an error. */
PAR_API par_status par_exclusive_scan(par_context* context, par_array in, par_array out, const par_op* op,
                                      const void* init);

#ifdef __cplusplus
}
#endif
#endif
