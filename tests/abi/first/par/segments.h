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

#ifdef __cplusplus
}
#endif
#endif
