/* Work on each element. */
#ifndef PAR_TRANSFORM_H
#define PAR_TRANSFORM_H

#include "par/context.h"
#include "par/op.h"

#ifdef __cplusplus
extern "C" {
#endif

/* out[i] = op(in[0][i], in[1][i], ...), converted to the output's type. An input that `op` only indexes
 * may have any size; the others have the output's. `out` may be exactly one of the inputs (same address,
 * stride and element size) unless that input is indexed; any other overlap is an error. */
PAR_API par_status par_transform(par_context* context, const par_array* in, size_t in_count, par_array out,
                                 const par_op* op);

/* out[0] = in[0], and out[i] = op(in[i], in[i - 1]). A NULL `op` subtracts. `out` may be exactly `in`. */
PAR_API par_status par_adjacent_difference(par_context* context, par_array in, par_array out,
                                           const par_op* op);

typedef int32_t par_layout;
enum {
    PAR_LAYOUT_RIGHT = 0, /* the last index varies fastest in memory, as in C */
    PAR_LAYOUT_LEFT = 1   /* the first does, as in Fortran */
};

/* par_transform over a grid of `rank` dimensions, from 1 to 3, which `out` holds in this layout. Its size
 * is the product of the extents. Besides `i`, the position in memory, an expression sees each dimension's
 * index as i0, i1 and i2, and its extent as n0, n1 and n2. It reads an input of the same shape as in
 * u[i0 - 1, i1, i2], which gives 0 if any index is out of its dimension's range. */
PAR_API par_status par_transform_shaped(par_context* context, const size_t* extents, size_t rank,
                                        par_layout layout, const par_array* in, size_t in_count,
                                        par_array out, const par_op* op);

/* Handles the indices from `first` to `first + count - 1`. Returns 0, or any other value to end the
 * loop with PAR_ERROR_CALLBACK. */
typedef int32_t (*par_range_fn)(void* user, size_t first, size_t count);

/* Calls `body` on the host backend's threads, in any order, with ranges that cover each index below
 * `size` once. Each range but the last has `grain` indices; with 0, libpar chooses. A range must not
 * wait for another. */
PAR_API par_status par_parallel_for(par_context* context, size_t size, size_t grain, par_range_fn body,
                                    void* user);

#ifdef __cplusplus
}
#endif
#endif
