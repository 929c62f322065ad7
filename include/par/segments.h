/* Work on each segment of an array, shared evenly whatever their lengths. Segment s is the elements from
 * offsets[s] up to offsets[s + 1], so there is one more offset than there are segments. Offsets have any
 * 32- or 64-bit integer type, may start anywhere, and overlap no output. One that is below the one before
 * it, or outside 0 to the array's size, gives PAR_ERROR_INDEX. Elements outside all segments stay as they
 * are. Each segment is treated as par/reduce.h, par/scan.h and par/sort.h say. */
#ifndef PAR_SEGMENTS_H
#define PAR_SEGMENTS_H

#include "par/op.h"
#include "par/sort.h"

#ifdef __cplusplus
extern "C" {
#endif

/* `out` has an element for each segment. An empty segment gives `init`, or a built-in's identity; with
 * neither it gives PAR_ERROR_ARGUMENT. */
PAR_API par_status par_segmented_reduce(par_context* context, par_array in, par_array offsets, par_array out,
                                        const par_op* op, const void* init);

/* `out` has in's size, and may be exactly `in`. */
PAR_API par_status par_segmented_inclusive_scan(par_context* context, par_array in, par_array offsets,
                                                par_array out, const par_op* op, const void* init);
PAR_API par_status par_segmented_exclusive_scan(par_context* context, par_array in, par_array offsets,
                                                par_array out, const par_op* op, const void* init);

PAR_API par_status par_segmented_sort(par_context* context, par_array keys, par_array offsets,
                                      par_order order);
PAR_API par_status par_segmented_sort_by_key(par_context* context, par_array keys, par_array values,
                                             par_array offsets, par_order order);

/* The positions that these give count from the start of the array, not of the segment. */

/* `indices` has the keys' size. An element outside all segments gets its own position. */
PAR_API par_status par_segmented_argsort(par_context* context, par_array keys, par_array offsets,
                                         par_array indices, par_order order);

/* As par_top_k, with k results for each segment in turn, so k is the outputs' size over the number of
 * segments. Where a segment has fewer than k keys, the rest of its results stay as they are. */
PAR_API par_status par_segmented_top_k(par_context* context, par_array keys, par_array offsets,
                                       par_array keys_out, par_array indices_out, par_order order);

/* As par_argmin and par_argmax, with a result for each segment. An empty one gives -1, in out's type. */
PAR_API par_status par_segmented_argmin(par_context* context, par_array in, par_array offsets, par_array out);
PAR_API par_status par_segmented_argmax(par_context* context, par_array in, par_array offsets, par_array out);

#ifdef __cplusplus
}
#endif
#endif
