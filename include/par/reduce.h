/* Reduces. `out` has one element and overlaps no input. The accumulator is as in par/scan.h. The operator
 * need only be associative: its operands keep their order. `init` is NULL or a host pointer to one value
 * of the output's type, used once, leftmost. With no elements and no `init`, a built-in gives its
 * identity, and any other operator is an error. */
#ifndef PAR_REDUCE_H
#define PAR_REDUCE_H

#include "par/context.h"
#include "par/op.h"

#ifdef __cplusplus
extern "C" {
#endif

/* out[0] = init OP in[0] OP in[1] OP ... */
PAR_API par_status par_reduce(par_context* context, par_array in, par_array out, const par_op* op,
                              const void* init);

/* Reduces map(in[0][i], in[1][i], ...) for i below `size`, without storing it.
 * An input that `map` only indexes may have any size; the others have `size` elements. */
PAR_API par_status par_transform_reduce(par_context* context, size_t size, const par_array* in,
                                        size_t in_count, par_array out, const par_op* map,
                                        const par_op* combine, const void* init);

#ifdef __cplusplus
}
#endif
#endif
