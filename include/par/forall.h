/* Kernels: a body with stores, loops and atomics, run for each element of a grid. docs/kernels.md is the
 * manual. */
#ifndef PAR_FORALL_H
#define PAR_FORALL_H

#include "par/transform.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { PAR_MOST_REDUCTIONS = 32 };

/* Folds one of the body's results over all elements, with the bits that par_reduce would give. This struct
 * never grows. */
typedef struct par_reduction {
    const par_op* op; /* a built-in */
    par_array total;  /* one number, to whose type the result is converted */
    /* Zeroed, or with PAR_MIN or PAR_MAX one i64: the `i` of the first extreme, or -1 with no elements. */
    par_array position;
} par_reduction;

/* Runs the expression `body` once for each element of the grid, in any order. The grid is as in
 * par_transform_shaped, and has at most 2^46 elements; a plain loop has the rank 1.
 *
 * The body's parameters are `in`, then `out`, then its bound values. It may read any of the arrays, and store
 * to those of `out`, which keep their other elements. They are arrays of numbers, of any sizes. No array of
 * `out` overlaps another array. The body has one result for each reduction.
 *
 * An element stops at its first store or read out of range, which writes nothing. The others run to their
 * end. The call then gives PAR_ERROR_INDEX, names the first such element, and leaves the totals unspecified.
 */
PAR_API par_status par_forall(par_context* context, const size_t* extents, size_t rank, par_layout layout,
                              const par_array* in, size_t in_count, const par_array* out, size_t out_count,
                              const par_op* body, const par_reduction* reductions, size_t reduction_count);

#ifdef __cplusplus
}
#endif
#endif
